#include <inttypes.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/request.h"
#include "cli/where.h"
#include "controller/run.h"
#include "reporters/reports.h"

struct invocation {
    struct arguments arguments;
    struct where where;
    const char *out, *seed, *only;
};

static void put_words(FILE *out, char *const *words)
{
    for (; *words; words++) {
        fputc(' ', out);
        text_put_shell_word(out, *words);
    }
}

static char *spell_command(const struct invocation *invocation, uint32_t seed, bool after_only)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    if (!after_only) {
        fputs("fabcheck run", out);
        put_words(out, invocation->arguments.words);
        where_put_options(&invocation->where, out);
        fprintf(out, " --seed %" PRIu32, seed);
    } else if (invocation->arguments.count == 0) {
        fputs(" --", out);
        put_words(out, invocation->arguments.rest);
    }
    fclose(out);
    return text;
}

static bool choose_seed(const char *typed, uint32_t *seed, struct error *error)
{
    int64_t number;
    if (!typed)
        return getrandom(seed, sizeof(*seed), 0) == sizeof(*seed) ||
               FAIL(error, "cannot draw a seed; give --seed");
    if (!option_number("--seed", typed, 0, UINT32_MAX, &number, error))
        return false;
    *seed = (uint32_t)number;
    return true;
}

static bool begin(struct run *run, const char *folder, struct error *error)
{
    cJSON *header = cJSON_CreateObject();
    json_put_int(header, "format", JOURNAL_FORMAT);
    json_put_text(header, "version", FABCHECK_VERSION);
    json_put_text(header, "started", clock_timestamp().text);
    json_put_int(header, "seed", run->seed);
    run->journal = journal_open(folder, error);
    bool ok =
        run->journal && reports_remove(folder, error) && journal_begin(run->journal, header, error);
    cJSON_Delete(header);
    return ok;
}

static int carry_out(struct run *run, struct invocation *invocation)
{
    int64_t started = clock_now();
    struct error error;
    struct fleet *fleet = where_open(&invocation->where, true, run->terminal, &error);
    bool complete = fleet && run_plan(run, fleet, &error);

    cJSON *end = cJSON_CreateObject();
    json_put_flag(end, "complete", complete);
    if (!complete)
        json_put_text(end, "reason", error.message);
    json_put_int(end, "results", run->results);
    json_put_int(end, "duration_ns", clock_now() - started);
    bool ended = journal_end(run->journal, end, &error);
    cJSON_Delete(end);
    fleet_close(fleet);
    terminal_settle(run->terminal);
    if (!ended)
        complain("%s", error.message);

    if (complete && run->results == 0 && run->only)
        complain(
            "--only '%s' matches no id; 'fabcheck plan' lists them, and '*' stands for any text",
            run->only);
    enum exit_status status = report_folder(invocation->out, run->terminal);
    /* The journal may lack what could not be written to it. */
    if (run->failed)
        return EXIT_FAILED;
    return status == EXIT_PASSED && ended ? EXIT_PASSED : EXIT_UNPROVEN;
}

static int prepare_and_run(struct invocation *invocation, struct plan *plan)
{
    struct terminal terminal;
    terminal_init(&terminal);
    struct run run = {.plan = plan, .only = invocation->only, .terminal = &terminal};
    struct error error;
    if (!request_read(plan, &invocation->arguments))
        return EXIT_USAGE;
    if (!choose_seed(invocation->seed, &run.seed, &error) ||
        !where_prepare(&invocation->where, &error))
        return refuse(&error);
    plan_number(plan, invocation->where.count == 1);

    char *before = spell_command(invocation, run.seed, false),
         *after = spell_command(invocation, run.seed, true);
    run.command_before = before;
    run.command_after = after;
    int status =
        begin(&run, invocation->out, &error) ? carry_out(&run, invocation) : refuse(&error);
    journal_close(run.journal);
    free(before);
    free(after);
    return status;
}

int command_run(int argc, char **argv)
{
    struct invocation invocation = {0};
    const struct option_row rows[] = {
        WHERE_OPTIONS(invocation.where),
        WIRE_OPTIONS(invocation.where),
        {"out", "DIR", "for the journal and the reports (default fabcheck-results)",
         .value = &invocation.out},
        {"only", "GLOB", "only the results whose id matches; brackets are literal",
         .value = &invocation.only},
        {"seed", "N", "of the payloads (default: a new one)", .value = &invocation.seed},
    };
    const struct usage usage = {
        "run SCENARIO... WHERE [OPTIONS]\nrun WHERE [OPTIONS] -- TEST [ITS FLAGS]",
        "A SCENARIO is a YAML file, or the name of a shipped one, such as smoke.\n"
        "WHERE is --hosts, --lab or --local.\n\n"
        "Exit status: 0 something passed, and nothing failed or erred; 1 a test failed;\n"
        "2 bad usage or input, and nothing ran; 3 the run proves too little.",
        rows,
        LENGTH(rows),
        .most_words = SIZE_MAX,
        .takes_rest = true};
    if (!options_parse(&usage, argc, argv, &invocation.arguments)) {
        where_clear(&invocation.where);
        return invocation.arguments.status;
    }
    if (!invocation.out)
        invocation.out = "fabcheck-results";

    struct plan plan;
    plan_init(&plan);
    int status = prepare_and_run(&invocation, &plan);
    where_clear(&invocation.where);
    plan_clear(&plan);
    return status;
}
