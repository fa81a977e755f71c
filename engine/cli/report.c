/* `fabcheck report`: writes the reports of a run, or of a run and its reruns, from the journals.
 * `run` and `as` end the same way. */
#include <string.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "reporters/reports.h"
#include "reporters/signoff.h"

enum exit_status report_folder(const char *folder, struct terminal *terminal)
{
    struct run_summary summary;
    struct error error;
    enum exit_status status = EXIT_USAGE;
    terminal_flush(terminal);
    struct reports *reports = reports_create(folder);
    bool readable = run_summary_read(&summary, folder, reports_add_record, reports, &error);
    bool written = readable && reports_finish(reports, &summary, &error);
    reports_destroy(reports);
    if (readable) {
        terminal_show_summary(terminal, &summary);
        status = run_summary_exit_status(&summary);
        if (written)
            terminal_print_line(
                terminal,
                "Reports: %s/report.html, with summary.md, results.json, junit.xml and others",
                folder);
        else
            log_error("%s", error.message);
        if (!written && status == EXIT_PASSED)
            status = EXIT_UNPROVEN;
    } else {
        log_error("%s", error.message);
    }
    run_summary_clear(&summary);
    return status;
}

static bool stat_journal(const char *run, struct stat *status)
{
    char *path = journal_path(run);
    bool is_there = stat(path, status) == 0;
    free(path);
    return is_there;
}

static bool check_apart(const char *out, const struct arguments *arguments, struct error *error)
{
    struct stat own, other;
    for (size_t i = 0; i < arguments->count && stat_journal(out, &own); i++)
        if (stat_journal(arguments->words[i], &other) && own.st_dev == other.st_dev &&
            own.st_ino == other.st_ino)
            return FAIL(error,
                        "--out %s is one of the runs; the sign-off needs a folder of its own", out);
    return true;
}

static int sign_off(const char *out, const struct arguments *arguments, struct terminal *terminal)
{
    struct joined_runs runs;
    struct journal *journal = NULL;
    struct error error;
    bool ok = joined_runs_read(&runs, arguments->words, arguments->count, &error) &&
              check_apart(out, arguments, &error) && (journal = journal_open(out, &error)) &&
              reports_check_folder(out, &error) && reports_remove(out, &error) &&
              signoff_write(&runs, journal, &error);
    joined_runs_clear(&runs);
    int status = ok ? (int)report_folder(out, terminal) : usage_error(&error);
    journal_close(journal);
    return status;
}

int command_report(int argc, char **argv)
{
    const char *out = NULL;
    const struct option_row rows[] = {
        {"out", "DIR", "for the joined journal and its reports", .value = &out}};
    const struct usage usage = {
        "report DIR\nreport DIR... --out DIR",
        "Writes the reports again from DIR/journal.jsonl, also for a run that was killed or is\n"
        "still going. The exit status is that run's.\n"
        "With --out, it joins a run and its reruns into one sign-off, in which the newest result\n"
        "of each id counts.",
        rows,
        LENGTH(rows),
        .fewest_words = 1,
        .most_words = SIZE_MAX};
    struct arguments arguments;
    struct terminal terminal;
    struct error error;
    if (!options_parse(&usage, argc, argv, &arguments))
        return arguments.status;
    terminal_init(&terminal);
    if (out)
        return sign_off(out, &arguments, &terminal);
    char *journal = journal_path(arguments.words[0]);
    bool is_file = strcmp(journal, arguments.words[0]) == 0;
    free(journal);
    if (arguments.count == 1 && !is_file)
        return report_folder(arguments.words[0], &terminal);
    error_set(&error, CAUSE_UNKNOWN, "the reports of %s need --out DIR",
              is_file ? "a journal file" : "several runs");
    return usage_error(&error);
}
