/* One case on all its pairs: its rounds; then the slow pairs again, alone; then the inquest. */
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "controller/case_run_private.h"
#include "controller/result.h"
#include "diagnosis/expectations.h"
#include "diagnosis/verdict.h"
#include "plan/known_failures.h"

static bool expects(const struct case_run *case_run, enum param_id id)
{
    return case_run->test_case->params.value[id] != UNSET;
}

/* A pair has no peers when it is run again by itself, so its command gets their figure. */
static struct phrase options_for(const struct case_run *case_run, const cJSON *result)
{
    struct phrase options = {""};
    if (case_run->peers.value > 0 && has_status(result, STATUS_FAIL)) {
        struct speed limit =
            expectations_median_limit(&case_run->test_case->params, case_run->peers);
        enum param_id id = limit.is_latency ? PARAM_MAX_LATENCY_P50 : PARAM_MIN_BANDWIDTH;
        if (!expectations_check_median(&case_run->test_case->params,
                                       speed_from_json(json_get(result, "metrics")),
                                       case_run->peers.value, &(struct error){0}))
            snprintf(options.text, sizeof(options.text), " --set %s=%s", param_row(id)->name,
                     param_format(id, MAX(limit.value, 1)).text);
    }
    return options;
}

void case_run_publish(struct case_run *case_run, const struct pair *pair, cJSON *result,
                      bool confessed)
{
    if (case_run->peers.value > 0)
        speed_to_json(case_run->peers, json_put(result, "peers", cJSON_CreateObject()));
    run_state_publish(case_run->run_state, case_run->test_case, pair, result,
                      options_for(case_run, result).text);
    struct error failure;
    json_error(result, &failure);
    if (expects(case_run, PARAM_EXPECTED_CAUSE) || confessed || json_get(result, "known_failure"))
        failure.cause = CAUSE_NONE;
    if (has_status(result, STATUS_PASS))
        fault_isolation_note_pass(&case_run->fault_isolation, pair);
    else if (has_status(result, STATUS_FAIL) && failure.cause)
        fault_isolation_note_failure(&case_run->fault_isolation, pair, &failure,
                                     speed_from_json(json_get(result, "baseline")).value);
    cJSON_Delete(result);
}

static bool take_confessions(struct case_run *case_run, const struct pair_run *pair_run,
                             const cJSON *result)
{
    bool any = false;
    if (has_status(result, STATUS_PASS) || has_status(result, STATUS_SKIP) ||
        known_failures_find(case_run->run_state->run->known_failures, pair_run->id))
        return false;
    for (int end = 0; end < (pair_run->pair.indexes[0] == pair_run->pair.indexes[1] ? 1 : ENDS);
         end++) {
        struct error error;
        if (verdict_local_fault(&pair_run->own.evidence, end, &error)) {
            suspects_add_endpoint(&case_run->run_state->suspects, &pair_run->pair, end, &error, 1);
            any = true;
        }
    }
    return any;
}

static void on_finished(void *context, const struct pair_run *pair_run)
{
    struct case_run *case_run = context;
    cJSON *result = result_of(pair_run);
    struct speed speed = speed_from_json(json_get(result, "metrics"));
    bool slow = has_status(result, STATUS_FAIL) && verdict_is_slow(&pair_run->own.evidence);
    bool compared = expects(case_run, PARAM_MIN_VS_PEERS) && speed.value >= 0 &&
                    (slow || has_status(result, STATUS_PASS));
    if (compared) {
        histogram_add(&case_run->speeds, speed.value);
        case_run->peers.is_latency = speed.is_latency;
        case_run->compared[pair_run->pair.indexes[0]]++;
        case_run->compared[pair_run->pair.indexes[1]] +=
            pair_run->pair.indexes[0] != pair_run->pair.indexes[1];
    }
    if ((compared || (slow && case_run->in_company)) &&
        deferred_results_add(
            &case_run->waiting,
            &(struct deferred_result){pair_run->pair, case_run->in_company, result},
            &case_run->run_state->error))
        cJSON_Delete(result);
    else
        case_run_publish(case_run, &pair_run->pair, result,
                         take_confessions(case_run, pair_run, result));
}

/* Takes `id`. */
static void enlist(const struct case_run *case_run, struct pair_run *pair_run,
                   const struct pair *pair, char *id)
{
    struct baseline_entry baseline_entry = baseline_find(case_run->run_state->run->baseline, id);
    pair_run_init(pair_run, case_run->test_case, pair, id);
    pair_run->own.evidence.references =
        (struct references){case_run->peers.value, baseline_entry.speed,
                            case_run->run_state->run->baseline->given, baseline_entry.passed, 0};
}

static void count_sharers(const struct case_run *case_run, const struct round *round)
{
    int *clients = xcalloc(case_run->run_state->suspects.endpoint_count, sizeof(int));
    for (const struct pair_run *pair_run = round->pair_runs;
         pair_run < round->pair_runs + round->count; pair_run++)
        clients[pair_run->pair.indexes[SIDE_SERVER]] +=
            endpoint_is_alive(&pair_run->pair.ends[SIDE_CLIENT]);
    for (struct pair_run *pair_run = round->pair_runs; pair_run < round->pair_runs + round->count;
         pair_run++)
        pair_run->own.evidence.references.clients_per_server =
            clients[pair_run->pair.indexes[SIDE_SERVER]];
    free(clients);
}

static void run_together(struct case_run *case_run, const struct pair *pairs, size_t count)
{
    struct run_state *run_state = case_run->run_state;
    const char *only = run_state->run->only;
    struct round round = {xcalloc(count, sizeof(*round.pair_runs)), .finished = on_finished,
                          .context = case_run};
    char *planned = case_id(case_run->test_case, NULL, 0);
    bool all = !only || text_matches(only, planned);
    free(planned);
    for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
        char *first = all ? NULL : case_id(case_run->test_case, pair->ends, 0);
        if (all || text_matches(only, first))
            enlist(case_run, &round.pair_runs[round.count++], pair,
                   case_id(case_run->test_case, pair->ends, run_state->lap));
        free(first);
    }
    if (is_incast(case_run))
        count_sharers(case_run, &round);
    /* An incast is slow by design, and would not be one alone. */
    case_run->in_company = round.count > 1 && !is_incast(case_run);
    eta_show(&run_state->eta, run_state->run->terminal);
    run_state_run_round(run_state, &round);
    free(round.pair_runs);
}

static bool may_start_round(struct run_state *run_state)
{
    if (run_state->run->fail_fast && run_state->run->failed && !run_state->error.cause)
        error_set(&run_state->error, CAUSE_INTERRUPTED, "--fail-fast stopped it at a failure");
    return run_state_may_go_on(run_state) &&
           (run_state->lap == 0 || clock_now() < run_state->ends_at);
}

static void run_rounds(struct case_run *case_run)
{
    struct run_state *run_state = case_run->run_state;
    struct eta *eta = &run_state->eta;
    /* Anew for each case, since a host may have been lost during the last. */
    struct pairing pairing;
    pairing_make(&pairing, run_state->run->rails,
                 run_rule_of(case_run->test_case, run_state->run->names));
    run_state->wants_all |= !pairing.rule.listed;
    eta->test_case = case_run->test_case;
    eta->rounds_of_case = pairing.rounds;
    for (size_t round = 0, count; round < pairing.rounds && may_start_round(run_state); round++) {
        const struct pair *pairs = pairing_round(&pairing, round, &count);
        /* Pairs that joined one group together would hear each other. */
        size_t at_once = expects(case_run, PARAM_GROUP) ? 1 : count;
        eta->round = round;
        for (size_t i = 0; i < count; i++)
            run_state->paired[pairs[i].indexes[0]] = run_state->paired[pairs[i].indexes[1]] = true;
        for (size_t start = 0; start < count && may_start_round(run_state); start += at_once)
            run_together(case_run, pairs + start, at_once);
        eta_count_round(eta);
    }
    pairing_clear(&pairing);
}

static void on_lone_finished(void *context, const struct pair_run *pair_run)
{
    struct case_run *case_run = context;
    case_run->lone_result = result_of(pair_run);
    case_run->lone_slow = verdict_is_slow(&pair_run->own.evidence);
    case_run->lone_confessed = take_confessions(case_run, pair_run, case_run->lone_result);
}

cJSON *case_run_retest(struct case_run *case_run, const struct pair *pair, int64_t baseline)
{
    struct pair_run pair_run;
    case_run->lone_result = NULL;
    if (!run_state_may_go_on(case_run->run_state))
        return NULL;
    enlist(case_run, &pair_run, pair,
           case_id(case_run->test_case, pair->ends, case_run->run_state->lap));
    pair_run.own.evidence.references.baseline = baseline;
    run_state_run_round(
        case_run->run_state,
        &(struct round){&pair_run, 1, .finished = on_lone_finished, .context = case_run});
    return case_run->lone_result;
}

static enum status check_pair(void *context, const struct pair *pair,
                              const struct pair_failure *like)
{
    struct case_run *case_run = context;
    enum status status = STATUS_ERROR;
    cJSON *result = case_run_retest(case_run, pair, like->baseline);
    if (result && !case_run->lone_confessed)
        status_parse(json_text(result, "status"), &status);
    cJSON_Delete(result);
    return status;
}

void case_run_all_pairs(struct run_state *run_state, const struct test_case *test_case)
{
    struct case_run *case_run = xcalloc(1, sizeof(*case_run));
    case_run->run_state = run_state;
    case_run->test_case = test_case;
    case_run->fault_isolation =
        (struct fault_isolation){&run_state->suspects, check_pair, .context = case_run};
    case_run->slow_alone = xcalloc(run_state->suspects.endpoint_count, sizeof(int));
    case_run->compared = xcalloc(run_state->suspects.endpoint_count, sizeof(int));
    case_run->slow_together = xcalloc(run_state->suspects.rail_count, sizeof(int));
    fault_isolation_open(&case_run->fault_isolation);
    run_rounds(case_run);
    case_judge_speeds(case_run);
    fault_isolation_close(&case_run->fault_isolation);
    free(case_run->slow_alone);
    free(case_run->compared);
    free(case_run->slow_together);
    free(case_run);
}
