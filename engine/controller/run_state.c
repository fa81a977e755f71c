#include "controller/run_state.h"

#include <string.h>

#include "base/text.h"
#include "plan/known_failures.h"

/* Several times what a record takes in the journal, and each side of a result. */
enum {
    RECORD_ROOM = 8 * 1024,
    SIDE_ROOM = 2 * 1024
};

bool run_state_record(struct run_state *run_state, const char *kind, const cJSON *json)
{
    /* After one failure, what room there is goes to the journal's end, which tells why. */
    run_state->unwritable = run_state->unwritable ||
                            !journal_append(run_state->run->journal, kind, json, &run_state->error);
    return !run_state->unwritable;
}

bool run_state_may_go_on(struct run_state *run_state)
{
    /* Cases that start no worker never wait in the loop. */
    fleet_catch_up(run_state->run_context.fleet);
    if (run_state->run_context.fleet->interruptions && !run_state->error.cause)
        error_set(&run_state->error, CAUSE_INTERRUPTED, "the run was interrupted");
    return !run_state->error.cause;
}

void run_state_run_round(struct run_state *run_state, struct round *round)
{
    /* No case starts whose result, and the journal's end after it, might find the disk full. */
    size_t bytes = RECORD_ROOM;
    for (size_t i = 0; i < round->count; i++)
        bytes += RECORD_ROOM + strlen(run_state->run->command_before) +
                 SIDE_ROOM * (size_t)round->pair_runs[i].own.evidence.side_count;
    round->first_number = run_state->next_number;
    run_state->next_number += (int64_t)round->count * GROUPS_PER_PAIR;
    if (journal_reserve(run_state->run->journal, bytes, &run_state->error))
        round_run(round, &run_state->run_context);
    for (size_t i = 0; i < round->count; i++) {
        run_state->worked |= round->pair_runs[i].own.evidence.routed;
        pair_run_clear(&round->pair_runs[i]);
    }
}

static void put_reproduce(const struct run *run, const struct test_case *test_case,
                          const struct pair *pair, cJSON *result, const char *options)
{
    bool whole =
        case_is_a_load(test_case) && json_is(result, "cause", cause_name(CAUSE_BELOW_THRESHOLD));
    char *command, *id = case_id(test_case, whole ? NULL : pair->ends, 0);
    size_t size;
    FILE *out = or_abort(open_memstream(&command, &size));
    fprintf(out, "%s%s --only ", run->command_before, options);
    text_put_shell_word(out, id);
    fputs(run->command_after, out);
    fclose(out);
    json_put_text(result, "reproduce", command);
    free(command);
    free(id);
}

static void put_rails(const struct rails *rails, const struct pair *pair, cJSON *result)
{
    cJSON *endpoint;
    cJSON_ArrayForEach (endpoint, json_array(result, "endpoints")) {
        size_t index =
            pair->indexes[json_is(endpoint, "role", "server") ? SIDE_SERVER : SIDE_CLIENT];
        json_put_text(endpoint, "rail", rails->list[index % rails->count].name);
    }
}

void run_state_publish(struct run_state *run_state, const struct test_case *test_case,
                       const struct pair *pair, cJSON *result, const char *options)
{
    struct run *run = run_state->run;
    const char *known = known_failures_find(run->known_failures, json_text(result, "id"));
    enum status status = STATUS_ERROR;
    status_parse(json_text(result, "status"), &status);
    put_rails(run->rails, pair, result);
    put_reproduce(run, test_case, pair, result, options);
    if (known && status == STATUS_PASS)
        json_push_text(json_get(result, "warnings"), "it passed, but is a known failure: %s",
                       known);
    else if (known && status != STATUS_SKIP &&
             !json_is(result, "cause", cause_name(CAUSE_INTERRUPTED)))
        json_put_text(result, "known_failure", known);
    run->failed |= status == STATUS_FAIL && !known;
    run->results += run_state_record(run_state, "result", result);
    terminal_result(run->terminal, result);
    eta_show(&run_state->eta, run->terminal);
}
