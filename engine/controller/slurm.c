#include "controller/slurm.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"

enum {
    SINFO_SECONDS = 30
};

bool slurm_list_nodes(struct host_list *names, struct error *error)
{
    const char *nodes = getenv("SLURM_JOB_NODELIST");
    if (!nodes || !*nodes)
        return FAIL(error,
                    "--slurm uses the nodes of an allocation, and there is none: run it from "
                    "sbatch or salloc");
    if (host_list_add(names, nodes, error))
        return true;
    error_prepend(error, "SLURM_JOB_NODELIST: ");
    return false;
}

void slurm_find_addresses(const struct host_list *names, struct target *targets)
{
    int fd;
    pid_t pid = process_fork_linked("sinfo", SIGKILL, &fd, &(struct error){0});
    if (pid == 0) {
        dup2(fd, STDOUT_FILENO);
        alarm(SINFO_SECONDS);
        process_exec(
            (const char *[]){"sinfo", "--all", "--Node", "--noheader", "--format=%N %o", NULL});
    }
    if (pid < 0)
        return;
    FILE *listing = or_abort(fdopen(fd, "r"));
    for (char node[256], address[256]; fscanf(listing, "%255s %255s", node, address) == 2;) {
        const char *rest;
        size_t host;
        if (host_list_locate(names, node, &host, &rest, NULL) && !rest)
            snprintf(targets[host].address.host, sizeof(targets[host].address.host), "%s", address);
    }
    fclose(listing);
    waitpid(pid, NULL, 0);
}
