#include "cli/scenario_path.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/process.h"
#include "suite/suite.h"

#define SUFFIX ".yaml"

static int is_scenario(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return dot && strcmp(dot, SUFFIX) == 0;
}

static void list_shipped(const char *folder, struct error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_scenario, alphasort);
    if (count <= 0)
        error_append(error, "; the shipped scenarios are missing from %s", folder);
    for (int i = 0; i < count; i++) {
        error_append(error, "%s%.*s", i ? ", " : "; the shipped scenarios are: ",
                     (int)(strlen(entries[i]->d_name) - strlen(SUFFIX)), entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

char *scenario_path_find(const char *name, struct error *error)
{
    /* A folder of that name, such as an earlier --out, does not hide a shipped scenario. */
    struct stat status;
    bool exists = stat(name, &status) == 0;
    if (exists && !S_ISDIR(status.st_mode))
        return xstrdup(name);
    error_set(error, CAUSE_UNKNOWN, "cannot read the scenario %s: %s", name,
              strerror(exists ? EISDIR : errno));
    if (strchr(name, '/'))
        return NULL;

    char *program = process_own_path();
    char *folder = xasprintf("%s/" FABCHECK_DATA_DIR "/scenarios", dirname(dirname(program)));
    char *path = xasprintf("%s/%s" SUFFIX, folder, name);
    if (access(path, R_OK) != 0) {
        if (name[strspn(name, "0123456789")] == '\0')
            error_append(error, "; a number of guests is written --lab=%s", name);
        else if (suite_find(name))
            error_append(error, "; to run that one test, put it last, after '--'");
        else
            list_shipped(folder, error);
        free(path);
        path = NULL;
    }
    free(folder);
    free(program);
    return path;
}
