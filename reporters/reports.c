#include "reporters/reports.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static const struct reporter *const reporters[] = {&results_json_reporter, &junit_reporter,
                                                   &html_reporter, &markdown_reporter};

struct assignment {
    const struct reporter *reporter;
    const struct run_summary *summary;
};

static bool write_one(FILE *out, void *context, struct error *error)
{
    const struct assignment *assignment = context;
    return assignment->reporter->write(out, assignment->summary, error);
}

bool reports_write(const char *folder, const struct run_summary *summary, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < LENGTH(reporters); i++) {
        char *path = xasprintf("%s/%s", folder, reporters[i]->file_name);
        ok = file_replace(path, write_one, &(struct assignment){reporters[i], summary}, error);
        free(path);
    }
    return ok;
}

bool reports_remove(const char *folder, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < LENGTH(reporters); i++) {
        char *path = xasprintf("%s/%s", folder, reporters[i]->file_name);
        ok = unlink(path) == 0 || errno == ENOENT ||
             FAIL(error, "cannot remove %s: %s", path, strerror(errno));
        free(path);
    }
    return ok;
}
