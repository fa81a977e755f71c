#include "reporters/reports.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "reporters/reporter.h"

extern const struct reporter results_json_reporter, junit_reporter, html_reporter,
    markdown_reporter;

/* In the order in which they are completed. */
static const struct reporter *const reporters[] = {&results_json_reporter, &junit_reporter,
                                                   &html_reporter, &markdown_reporter};

struct reports {
    struct output *outputs[LENGTH(reporters)];
    void *states[LENGTH(reporters)];
};

struct reports *reports_create(const char *folder)
{
    struct reports *reports = xcalloc(1, sizeof(*reports));
    for (size_t i = 0; i < LENGTH(reporters); i++) {
        char *path = xasprintf("%s/%s", folder, reporters[i]->file_name);
        reports->outputs[i] = output_open_report(path);
        if (reporters[i]->create)
            reports->states[i] = reporters[i]->create(reports->outputs[i]);
        free(path);
    }
    return reports;
}

void reports_add_record(const struct journal_record *record, const struct run_summary *so_far,
                        void *context)
{
    const struct reports *reports = context;
    for (size_t i = 0; i < LENGTH(reporters); i++)
        if (reporters[i]->add_record)
            reporters[i]->add_record(record, so_far, reports->states[i]);
}

static void close_report(struct reports *reports, size_t index)
{
    if (reports->states[index])
        reporters[index]->destroy(reports->states[index]);
    output_close(reports->outputs[index]);
    reports->states[index] = NULL;
    reports->outputs[index] = NULL;
}

bool reports_finish(struct reports *reports, const struct run_summary *summary, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < LENGTH(reporters); i++) {
        reporters[i]->finish(reports->outputs[i], summary, reports->states[i]);
        ok = output_commit(reports->outputs[i], error);
        close_report(reports, i); /* which frees its spools' disk space for the next report */
    }
    return ok;
}

void reports_destroy(struct reports *reports)
{
    for (size_t i = 0; i < LENGTH(reporters); i++)
        close_report(reports, i);
    free(reports);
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
