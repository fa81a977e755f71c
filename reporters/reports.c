#include "reporters/reports.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "reporters/reporter.h"

extern const struct reporter results_json_reporter, junit_reporter, html_reporter,
    markdown_reporter, metrics_reporter, ports_csv_reporter, results_csv_reporter;

/* In the order in which they are completed. */
static const struct reporter *const reporters[] = {
    &results_json_reporter, &junit_reporter,     &html_reporter,       &markdown_reporter,
    &metrics_reporter,      &ports_csv_reporter, &results_csv_reporter};

struct reports {
    char *paths[LENGTH(reporters)];
    struct output *outputs[LENGTH(reporters)];
    void *states[LENGTH(reporters)];
};

static char *path_of(const char *folder, size_t index)
{
    return xasprintf("%s/%s", folder, reporters[index]->file_name);
}

static bool refuse_foreign(const char *path, struct error *error)
{
    return FAIL(error,
                "%s is not a report of fabcheck's, so it is not replaced; move it, or use another "
                "folder",
                path);
}

static bool is_left_to_user(const char *path, size_t index)
{
    return reporters[index]->yields_to_user &&
           report_file_origin(path, &reporters[index]->signature) == REPORT_FOREIGN;
}

/* Afterwards, nothing of the user's is lost by replacing the file. */
static bool make_way(const char *path, size_t index, struct error *error)
{
    enum report_origin origin = report_file_origin(path, &reporters[index]->signature);
    if (origin == REPORT_FOREIGN)
        return refuse_foreign(path, error);
    return origin == REPORT_REPLACEABLE || report_file_keep(path, error);
}

struct reports *reports_create(const char *folder)
{
    struct reports *reports = xcalloc(1, sizeof(*reports));
    for (size_t i = 0; i < LENGTH(reporters); i++) {
        reports->paths[i] = path_of(folder, i);
        reports->outputs[i] = output_open_report(reports->paths[i]);
        if (reporters[i]->create)
            reports->states[i] = reporters[i]->create(reports->outputs[i]);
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
    if (reports->states[index] && reporters[index]->destroy)
        reporters[index]->destroy(reports->states[index]);
    output_close(reports->outputs[index]);
    reports->states[index] = NULL;
    reports->outputs[index] = NULL;
}

bool reports_finish(struct reports *reports, const struct run_summary *summary, struct error *error)
{
    bool written = true, left_out = false;
    for (size_t i = 0; written && i < LENGTH(reporters); i++) {
        if (is_left_to_user(reports->paths[i], i)) {
            log_error("note: %s is not a report of fabcheck's, so it stays as it is",
                      reports->paths[i]);
        } else if (make_way(reports->paths[i], i, error)) {
            if (reporters[i]->finish)
                reporters[i]->finish(reports->outputs[i], summary, reports->states[i]);
            written = output_commit(reports->outputs[i], error);
        } else {
            left_out = true;
        }
        close_report(reports, i); /* which frees its spools' disk space for the next report */
    }
    return written && !left_out;
}

void reports_destroy(struct reports *reports)
{
    for (size_t i = 0; i < LENGTH(reporters); i++) {
        close_report(reports, i);
        free(reports->paths[i]);
    }
    free(reports);
}

bool reports_check_folder(const char *folder, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < LENGTH(reporters); i++) {
        char *path = path_of(folder, i);
        ok = reporters[i]->yields_to_user ||
             report_file_origin(path, &reporters[i]->signature) != REPORT_FOREIGN ||
             refuse_foreign(path, error);
        free(path);
    }
    return ok;
}

bool reports_remove(const char *folder, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < LENGTH(reporters); i++) {
        char *path = path_of(folder, i);
        ok = is_left_to_user(path, i) ||
             (make_way(path, i, error) &&
              (unlink(path) == 0 || errno == ENOENT ||
               FAIL(error, "cannot remove %s: %s", path, strerror(errno))));
        free(path);
    }
    return ok;
}
