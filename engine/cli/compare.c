/* `fabcheck compare`: what broke, was mended, slowed or is gone between two stored runs. */
#include "cli/commands.h"
#include "cli/options.h"
#include "reporters/comparison.h"
#include "reporters/comparison_text.h"

int command_compare(int argc, char **argv)
{
    const char *json = NULL;
    const struct option_row rows[] = {
        {"json", NULL, "print all the differences as JSON", .value = &json}};
    const struct usage usage = {
        "compare OLD NEW [--json]",
        "Shows what broke, slowed, is gone or was mended, and what changed on the hosts.\n"
        "OLD and NEW are results folders, journals or results.json files.\n\n"
        "Exit status: 0 nothing got worse; 1 something did; 2 bad usage or input;\n"
        "3 a run is incomplete, or the two have nothing in common.",
        rows,
        LENGTH(rows),
        .fewest_words = 2,
        .most_words = 2};
    struct arguments arguments;
    struct terminal terminal;
    struct error error;
    if (!options_parse(&usage, argc, argv, &arguments))
        return arguments.status;
    cJSON *comparison = comparison_make(arguments.words[0], arguments.words[1], &error);
    if (!comparison)
        return usage_error(&error);
    terminal_init(&terminal);
    if (json) {
        char *text = json_print(comparison);
        puts(text);
        free(text);
    } else {
        comparison_show(&terminal, comparison);
    }
    enum exit_status status = comparison_exit_status(comparison);
    cJSON_Delete(comparison);
    return status == EXIT_PASSED && (terminal.broken || !terminal_finish_stdio()) ? EXIT_UNPROVEN
                                                                                  : status;
}
