#include <inttypes.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/request.h"
#include "cli/where.h"
#include "controller/run.h"
#include "plan/known_failures.h"
#include "plan/rerun.h"
#include "reporters/reports.h"

struct invocation {
    struct arguments arguments;
    struct where where;
    struct option_list overrides;
    const char *out, *seed, *only, *strict, *fail_fast, *lasts, *rerun, *baseline, *known_failures;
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
        option_put_list(out, "set", &invocation->overrides);
        option_put(out, "baseline", invocation->baseline);
        fputs(invocation->strict ? " --strict" : "", out);
        fprintf(out, " --seed %" PRIu32, seed);
    } else if (invocation->arguments.count == 0 && invocation->arguments.rest) {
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

static bool begin(struct run *run, const struct invocation *invocation, struct error *error)
{
    const char *folder = invocation->out;
    const struct option_list *exclusions = &invocation->where.exclusions;
    cJSON *header = cJSON_CreateObject();
    json_put_int(header, "format", JOURNAL_FORMAT);
    json_put_text(header, "version", FABCHECK_VERSION);
    json_put_text(header, "started", clock_timestamp().text);
    json_put_int(header, "seed", run->seed);
    if (exclusions->count)
        json_put(header, "excluded",
                 cJSON_CreateStringArray(exclusions->words, (int)exclusions->count));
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
    bool complete = where_open(&invocation->where, true, run->terminal, &error) &&
                    run_plan(run, invocation->where.fleet, &error);

    cJSON *end = cJSON_CreateObject();
    json_put_flag(end, "complete", complete);
    if (!complete)
        json_put_text(end, "reason", error.message);
    json_put_int(end, "results", run->results);
    json_put_int(end, "duration_ns", clock_now() - started);
    bool ended = journal_end(run->journal, end, &error);
    cJSON_Delete(end);
    where_close(&invocation->where);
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

/* An earlier run's files are read before this one's take their place. */
static bool prepare(struct run *run, struct invocation *invocation, struct plan *plan,
                    struct baseline *baseline, struct error *error)
{
    bool wants_baseline = false;
    for (size_t i = 0; i < plan->count; i++) {
        plan->cases[i].params.value[PARAM_REQUIRED] |= invocation->strict != NULL;
        wants_baseline |= plan->cases[i].params.value[PARAM_MIN_VS_BASELINE] != UNSET;
    }
    if (wants_baseline && !invocation->baseline)
        complain("note: without --baseline, min_vs_baseline is not checked");
    return choose_seed(invocation->seed, &run->seed, error) &&
           (!invocation->lasts ||
            option_duration("--for", invocation->lasts, &run->lasts, error)) &&
           (!invocation->baseline || baseline_read(baseline, invocation->baseline, error)) &&
           (!invocation->rerun || rerun_narrow(plan, invocation->rerun, error)) &&
           where_prepare(&invocation->where, error) &&
           request_check_pairs(plan, &invocation->where.names, error);
}

static int prepare_and_run(struct invocation *invocation, struct plan *plan)
{
    struct terminal terminal;
    struct baseline baseline = {0};
    struct problems problems = {0};
    struct error error = {0};
    terminal_init(&terminal);
    cJSON *known = invocation->known_failures
                       ? known_failures_read(invocation->known_failures, &problems)
                       : NULL;
    struct run run = {plan,
                      &invocation->where.rails,
                      &invocation->where.names,
                      .only = invocation->only,
                      .baseline = &baseline,
                      .known_failures = known,
                      .fail_fast = invocation->fail_fast != NULL,
                      .terminal = &terminal};
    bool ok = request_read(plan, &invocation->arguments, &invocation->overrides);
    ok = request_tell(&problems, invocation->known_failures) && ok &&
         prepare(&run, invocation, plan, &baseline, &error);

    char *before = spell_command(invocation, run.seed, false),
         *after = spell_command(invocation, run.seed, true);
    run.command_before = before;
    run.command_after = after;
    int status =
        ok && begin(&run, invocation, &error) ? carry_out(&run, invocation) : refuse(&error);
    journal_close(run.journal);
    baseline_clear(&baseline);
    cJSON_Delete(known);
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
        SET_OPTION(invocation.overrides),
        {"strict", NULL, "a skip is a failure", .value = &invocation.strict},
        {"fail-fast", NULL, "start no round after a failure", .value = &invocation.fail_fast},
        {"for", "TIME", "repeat the plan for this long: 12h", .value = &invocation.lasts},
        {"rerun", "DIR", "only that run's failures and errors", .value = &invocation.rerun},
        {"baseline", "FILE", "an earlier results.json, to compare with",
         .value = &invocation.baseline},
        {"known-failures", "FILE", "ids that may fail, and why",
         .value = &invocation.known_failures},
    };
    const struct usage usage = {
        "run SCENARIO... WHERE [OPTIONS]\nrun WHERE [OPTIONS] -- TEST [ITS FLAGS]",
        "A SCENARIO is a YAML file, or the name of a shipped one, such as smoke.\n"
        "WHERE is --hosts, --ssh, --slurm, --inventory, --lab or --local.\n\n"
        "Exit status: 0 something passed, and nothing failed or erred; 1 a test failed;\n"
        "2 bad usage or input, and nothing ran; 3 the run proves too little.",
        rows,
        LENGTH(rows),
        .most_words = SIZE_MAX,
        .takes_rest = true};
    struct plan plan;
    plan_init(&plan);
    bool parsed = options_parse(&usage, argc, argv, &invocation.arguments);
    if (!invocation.out)
        invocation.out = "fabcheck-results";
    int status = parsed ? prepare_and_run(&invocation, &plan) : invocation.arguments.status;
    free(invocation.overrides.words);
    where_clear(&invocation.where);
    plan_clear(&plan);
    return status;
}
