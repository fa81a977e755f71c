#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_others(const int *keep, size_t keep_count)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        _exit(127);
    for (struct dirent *entry; (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        bool wanted = fd <= STDERR_FILENO || fd == dirfd(folder);
        for (size_t i = 0; i < keep_count; i++)
            wanted |= fd == keep[i];
        if (!wanted)
            close(fd);
    }
    closedir(folder);
}

static void reset_signals(void)
{
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGQUIT, SIGTTIN};
    for (size_t i = 0; i < LENGTH(handled); i++)
        signal(handled[i], SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    /* Outside the terminal's foreground group, writing to the terminal could stop the process. */
    signal(SIGTTOU, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

pid_t process_fork(const char *name, int death_signal, const int *keep, size_t keep_count)
{
    pid_t parent = getpid();
    fflush(NULL);
    pid_t child = fork();
    if (child != 0)
        return child;

    prctl(PR_SET_NAME, name);
    prctl(PR_SET_PDEATHSIG, death_signal);
    if (death_signal && getppid() != parent)
        _exit(127);
    setpgid(0, 0);
    reset_signals();
    close_others(keep, keep_count);
    return 0;
}

bool process_socket_pair(int ends[2], struct error *error)
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ||
           FAIL(error, "cannot create a socket: %s", strerror(errno));
}

pid_t process_fork_linked(const char *name, int death_signal, int *fd, struct error *error)
{
    int ends[2];
    if (!process_socket_pair(ends, error))
        return -1;
    pid_t child = process_fork(name, death_signal, &ends[1], 1);
    if (child < 0) {
        error_set(error, CAUSE_UNKNOWN, "cannot fork: %s", strerror(errno));
        close(ends[0]);
    }
    if (child != 0)
        close(ends[1]);
    *fd = child < 0 ? -1 : ends[child == 0];
    return child;
}

void process_exec(const char *const *argv)
{
    signal(SIGPIPE, SIG_DFL);
    execvp(argv[0], (char *const *)argv);
    log_error("cannot start %s: %s", argv[0], strerror(errno));
    _exit(127);
}

void process_silence(int fd)
{
    int null = open("/dev/null", O_RDWR);
    if (null >= 0 && null != fd) {
        dup2(null, fd);
        close(null);
    }
}

struct exit_text process_exit_text(int status)
{
    struct exit_text text;
    if (WIFSIGNALED(status))
        snprintf(text.text, sizeof(text.text), "was killed by signal %d (%s)", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
    else
        snprintf(text.text, sizeof(text.text), "exited with status %d", WEXITSTATUS(status));
    return text;
}

char *process_own_path(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    return path ? path : xstrdup(program_invocation_name);
}

char *process_find_program(const char *name)
{
    const char *path = getenv("PATH");
    char *folders = xasprintf("%s:/usr/sbin:/sbin", path ? path : "/usr/bin:/bin");
    char *found = NULL;
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
        found = xasprintf("%s/%s", folder, name);
        if (access(found, X_OK) != 0) {
            free(found);
            found = NULL;
        }
    }
    free(folders);
    return found;
}

char *process_require_program(const char *name, const char *package, struct error *error)
{
    char *path = process_find_program(name);
    if (!path)
        error_set(error, CAUSE_UNKNOWN, "there is no %s here: install the package %s", name,
                  package);
    return path;
}

bool process_check_program(const char *name, const char *package, struct error *error)
{
    char *path = process_require_program(name, package, error);
    bool found = path != NULL;
    free(path);
    return found;
}
