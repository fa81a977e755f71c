#include "controller/start_script.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/process.h"

extern const char start_agent_script[];

/* Empty if a folder on the path is writable by all: on the host, another user could have put a
 * program there. */
static char *own_path_if_safe(void)
{
    char *path = process_own_path(), *copy = xstrdup(path);
    struct stat status;
    for (char *folder = dirname(copy); strlen(folder) > 1; folder = dirname(folder))
        if (stat(folder, &status) != 0 || (status.st_mode & S_IWOTH) || strchr(path, '\n'))
            *path = '\0';
    free(copy);
    return path;
}

static void add_obstacle(struct start_answers *answers, const char *lead, const char *text)
{
    size_t length = strlen(answers->obstacles);
    snprintf(answers->obstacles + length, sizeof(answers->obstacles) - length, "%s%s%s",
             length ? "; " : "", lead, text);
}

char *start_script_text(const char *mode, const char *agent_path, struct agent_files *files,
                        struct start_answers *answers)
{
    /* A login starts in the home folder. */
    char *given = !agent_path                         ? xstrdup("")
                  : strncmp(agent_path, "~/", 2) == 0 ? xasprintf(".%s", agent_path + 1)
                                                      : xstrdup(agent_path);
    char *own = agent_path ? xstrdup("") : own_path_if_safe(), *text = NULL;
    snprintf(answers->tried, sizeof(answers->tried), "%s%s%s%s", given, own, *own ? " and " : "",
             agent_path ? "" : "its PATH");
    if (!agent_path)
        agent_files_read(files);
    if (files->failure.cause)
        add_obstacle(answers, "", files->failure.message);
    struct utsname system;
    uname(&system);
    size_t size;
    FILE *out = or_abort(open_memstream(&text, &size));
    fprintf(out, "%s.\n%s\n%s\n%s\nfabcheck " FABCHECK_VERSION "\n%s\n%s\n%zu\n",
            start_agent_script, mode, given, own, system.machine, files->hash, files->count);
    for (size_t i = 0; i < files->count; i++)
        fprintf(out, "%s %s\n", files->list[i].sha256, files->list[i].name);
    fclose(out);
    free(given);
    free(own);
    return text;
}

/* What follows the word, if the line has it; else NULL. */
static const char *after(const char *line, const char *word)
{
    return strncmp(line, word, strlen(word)) == 0 ? line + strlen(word) : NULL;
}

static const char *name_loader_error(const char *text)
{
    if (strstr(text, "GLIBC_"))
        return "the host's glibc is too old for this build, but the portable one needs only 2.28: ";
    if (strstr(text, "IBVERBS_") || strstr(text, "RDMACM_"))
        return "the host's rdma-core is too old: ";
    if (strstr(text, "libibverbs.") || strstr(text, "librdmacm."))
        return "the host lacks rdma-core's libraries: ";
    return "it does not start: ";
}

long start_script_hear(struct start_answers *answers, const char *line)
{
    const char *said = after(line, "fabcheck agent: ");
    if (!said || answers->found)
        return -1;
    answers->found = strcmp(said, "found") == 0;
    answers->absent |= strcmp(said, "absent") == 0;
    answers->was_sent |= after(said, "kept ") != NULL;
    const char *unfit = after(said, "unfit "), *broken = after(said, "broken "),
               *wanted = after(said, "send ");
    if (unfit)
        add_obstacle(answers, "", unfit);
    if (broken)
        add_obstacle(answers, name_loader_error(broken), broken);
    return wanted ? strtol(wanted, NULL, 10) : -1;
}

void start_script_explain_absence(const struct start_answers *answers, struct error *error)
{
    error_set(error, CAUSE_AGENT_MISSING, "the login worked, but there is no fabcheck: tried %s",
              answers->tried);
    if (*answers->obstacles)
        error_append(error, ". The controller's own cannot run there: %s", answers->obstacles);
}
