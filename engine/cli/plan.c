#include "base/text.h"
#include "cli/commands.h"
#include "cli/request.h"
#include "cli/where.h"
#include "diagnosis/endpoint.h"
#include "plan/pairing.h"

static void show_cases(struct terminal *terminal, const struct plan *plan)
{
    for (const struct test_case *test_case = plan->cases; test_case < plan->cases + plan->count;
         test_case++) {
        /* What is not in the id, where the scenario sets it. */
        struct error settings = {0};
        for (enum param_id id = 0; id < PARAMS; id++)
            if ((test_case->params.given & BIT(id)) && param_row(id)->role != ROLE_TRAFFIC)
                error_append(&settings, "  %s=%s", param_row(id)->name,
                             param_spell(id, test_case->params.value[id]).text);
        char *id = case_id(test_case, NULL);
        terminal_note(terminal, "%s%s", id, settings.message);
        free(id);
    }
    const cJSON *note;
    cJSON_ArrayForEach (note, plan->unmet_defaults)
        terminal_note(terminal, "note: %s", json_as_text(note));
    terminal_note(terminal, "%zu case%s", plan->count, PLURAL(plan->count));
}

static void show_rails(struct terminal *terminal, const struct rails *rails)
{
    for (size_t i = 0; i < rails->count; i++) {
        terminal_note(terminal, "\nRail %zu: %s", i + 1, rails->list[i].name);
        for (size_t host = 0; host < rails->host_count; host++) {
            const struct endpoint *member = &rails->list[i].members[host];
            struct error error;
            if (endpoint_check(member, &error))
                terminal_note(terminal, "  %s", endpoint_label(member).text);
            else
                terminal_note(terminal, "  %s (%s)", error.message, cause_name(error.cause));
        }
    }
    for (size_t i = 0; i < rails->untested_count; i++)
        terminal_note(terminal, "%s  %s (%s)", i ? "" : "\nUntested, on no rail:\n",
                      endpoint_label(&rails->untested[i]).text, rails->untested[i].port->state);
}

static void show_rounds(struct terminal *terminal, const struct plan *plan,
                        const struct rails *rails)
{
    size_t results = 0;
    for (enum pairs pattern = 0; param_row(PARAM_PAIRS)->words[pattern]; pattern++) {
        size_t cases = 0;
        for (size_t i = 0; i < plan->count; i++)
            cases += plan->cases[i].params.value[PARAM_PAIRS] == pattern;
        if (cases == 0)
            continue;
        struct pairing pairing;
        pairing_make(&pairing, rails, pattern);
        terminal_note(terminal, "\nPairs for %s, server+client (%zu case%s):",
                      param_spell(PARAM_PAIRS, pattern).text, cases, PLURAL(cases));
        for (const struct pair *pair = pairing.pairs; pair < pairing.pairs + pairing.count; pair++)
            terminal_note(terminal, "  round %d: %s+%s", pair->round + 1,
                          endpoint_label(&pair->ends[SIDE_SERVER]).text,
                          endpoint_label(&pair->ends[SIDE_CLIENT]).text);
        results += cases * pairing.count;
        pairing_clear(&pairing);
    }
    terminal_note(terminal, "\n%zu result%s", results, PLURAL(results));
}

static int show_hosts(struct terminal *terminal, const struct plan *plan, struct where *where)
{
    struct error error;
    struct fleet *fleet = where_open(where, false, terminal, &error);
    if (!fleet) {
        complain("%s", error.message);
        return EXIT_UNPROVEN;
    }
    terminal->hurried = true;
    struct rails rails;
    rails_find(&rails, fleet->hosts, fleet->count);
    show_rails(terminal, &rails);
    show_rounds(terminal, plan, &rails);
    rails_clear(&rails);

    int status = 0;
    for (size_t i = 0; i < fleet->count; i++)
        if (!host_is_reached(&fleet->hosts[i]))
            status = EXIT_UNPROVEN;
    fleet_close(fleet);
    terminal->hurried = false;
    terminal_settle(terminal);
    return status;
}

static int show_plan(struct plan *plan, struct where *where, const struct arguments *arguments)
{
    struct terminal terminal;
    struct error error;
    terminal_init(&terminal);
    if (!request_read(plan, arguments))
        return EXIT_USAGE;
    if (where_is_given(where) && !where_prepare(where, &error))
        return refuse(&error);
    plan_number(plan, where->count == 1);
    show_cases(&terminal, plan);
    int status = where_is_given(where) ? show_hosts(&terminal, plan, where) : 0;
    return terminal.broken ? EXIT_UNPROVEN : status;
}

int command_plan(int argc, char **argv)
{
    struct where where = {0};
    const struct option_row rows[] = {WHERE_OPTIONS(where)};
    const struct usage usage = {
        "plan SCENARIO... [WHERE]\nplan [WHERE] -- TEST [ITS FLAGS]",
        "Checks the scenarios and lists their cases. With WHERE it also asks the hosts for their\n"
        "ports, and shows the rails and rounds. It runs no test, and disturbs no run.\n\n"
        "Exit status: 0; 2 bad usage or input; 3 a host could not be asked.",
        rows,
        LENGTH(rows),
        .most_words = SIZE_MAX,
        .takes_rest = true};
    struct arguments arguments;
    if (!options_parse(&usage, argc, argv, &arguments))
        return arguments.status;

    struct plan plan;
    plan_init(&plan);
    int status = show_plan(&plan, &where, &arguments);
    where_clear(&where);
    plan_clear(&plan);
    return status;
}
