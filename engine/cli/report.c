/* `fabcheck report`: writes a run's reports from its journal. `run` and `as` end the same way. */
#include "cli/commands.h"
#include "cli/options.h"
#include "reporters/reports.h"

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
                terminal, "Reports: %s/report.html, with summary.md, results.json and junit.xml",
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

int command_report(int argc, char **argv)
{
    const struct usage usage = {
        "report DIR",
        "Writes the reports again from DIR/journal.jsonl, also for a run that was killed or is\n"
        "still going. The exit status is that run's.",
        .fewest_words = 1, .most_words = 1};
    struct arguments arguments;
    if (!options_parse(&usage, argc, argv, &arguments))
        return arguments.status;
    struct terminal terminal;
    terminal_init(&terminal);
    return report_folder(arguments.words[0], &terminal);
}
