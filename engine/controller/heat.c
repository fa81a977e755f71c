/* One case on all its pairs: its rounds; then the slow pairs again, alone; then the inquest. */
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "controller/heat_private.h"
#include "controller/result.h"
#include "diagnosis/expectations.h"
#include "diagnosis/verdict.h"
#include "plan/known_failures.h"

static bool expects(const struct heat *heat, enum param_id id)
{
    return heat->test_case->params.value[id] != UNSET;
}

/* A pair has no peers when it is run again by itself, so its command gets their figure. */
static struct phrase options_for(const struct heat *heat, const cJSON *result)
{
    struct phrase options = {""};
    if (heat->peers.value > 0 && has_status(result, STATUS_FAIL)) {
        struct speed limit = expectations_peers_limit(&heat->test_case->params, heat->peers);
        enum param_id id = limit.is_latency ? PARAM_MAX_LATENCY_P50 : PARAM_MIN_BANDWIDTH;
        if (!expectations_check_peers(&heat->test_case->params,
                                      speed_of(json_get(result, "metrics")), heat->peers.value,
                                      &(struct error){0}))
            snprintf(options.text, sizeof(options.text), " --set %s=%s", param_row(id)->name,
                     param_spell(id, MAX(limit.value, 1)).text);
    }
    return options;
}

void heat_publish(struct heat *heat, const struct pair *pair, cJSON *result, bool confessed)
{
    if (heat->peers.value > 0)
        speed_to_json(heat->peers, json_put(result, "peers", cJSON_CreateObject()));
    course_publish(heat->course, heat->test_case, pair, result, options_for(heat, result).text);
    struct error failure;
    json_error(result, &failure);
    if (expects(heat, PARAM_EXPECTED_CAUSE) || confessed || json_get(result, "known_failure"))
        failure.cause = CAUSE_NONE;
    if (has_status(result, STATUS_PASS))
        inquest_note_pass(&heat->inquest, pair);
    else if (has_status(result, STATUS_FAIL) && failure.cause)
        inquest_note_failure(&heat->inquest, pair, &failure,
                             speed_of(json_get(result, "baseline")).value);
    cJSON_Delete(result);
}

static bool take_confessions(struct heat *heat, const struct trial *trial, const cJSON *result)
{
    bool any = false;
    if (has_status(result, STATUS_PASS) || has_status(result, STATUS_SKIP) ||
        known_failures_find(heat->course->run->known_failures, trial->id))
        return false;
    for (int end = 0; end < (trial->pair.seats[0] == trial->pair.seats[1] ? 1 : ENDS); end++) {
        struct error error;
        if (verdict_confession(&trial->own.evidence, end, &error)) {
            suspects_add_endpoint(&heat->course->suspects, &trial->pair, end, &error, 1);
            any = true;
        }
    }
    return any;
}

static void on_finished(void *context, const struct trial *trial)
{
    struct heat *heat = context;
    cJSON *result = result_of(trial);
    struct speed speed = speed_of(json_get(result, "metrics"));
    bool slow = has_status(result, STATUS_FAIL) && verdict_is_slow(&trial->own.evidence);
    bool compared = expects(heat, PARAM_MIN_VS_PEERS) && speed.value >= 0 &&
                    (slow || has_status(result, STATUS_PASS));
    if (compared) {
        histogram_add(&heat->speeds, speed.value);
        heat->peers.is_latency = speed.is_latency;
        heat->compared[trial->pair.seats[0]]++;
        heat->compared[trial->pair.seats[1]] += trial->pair.seats[0] != trial->pair.seats[1];
    }
    if ((compared || (slow && heat->in_company)) &&
        waiting_add(&heat->waiting, &(struct waiting_result){trial->pair, heat->in_company, result},
                    &heat->course->error))
        cJSON_Delete(result);
    else
        heat_publish(heat, &trial->pair, result, take_confessions(heat, trial, result));
}

/* Takes `id`. */
static void enlist(const struct heat *heat, struct trial *trial, const struct pair *pair, char *id)
{
    struct precedent precedent = baseline_find(heat->course->run->baseline, id);
    trial_init(trial, heat->test_case, pair, id);
    trial->own.evidence.references =
        (struct references){heat->peers.value, precedent.speed, heat->course->run->baseline->given,
                            precedent.passed, 0};
}

static void count_sharers(const struct heat *heat, const struct round *round)
{
    int *clients = xcalloc(heat->course->suspects.seat_count, sizeof(int));
    for (const struct trial *trial = round->trials; trial < round->trials + round->count; trial++)
        clients[trial->pair.seats[SIDE_SERVER]] +=
            endpoint_is_alive(&trial->pair.ends[SIDE_CLIENT]);
    for (struct trial *trial = round->trials; trial < round->trials + round->count; trial++)
        trial->own.evidence.references.sharers = clients[trial->pair.seats[SIDE_SERVER]];
    free(clients);
}

static void run_together(struct heat *heat, const struct pair *pairs, size_t count)
{
    struct course *course = heat->course;
    const char *only = course->run->only;
    struct round round = {xcalloc(count, sizeof(*round.trials)), .finished = on_finished,
                          .context = heat};
    char *planned = case_id(heat->test_case, NULL, 0);
    bool all = !only || text_matches(only, planned);
    free(planned);
    for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
        char *first = all ? NULL : case_id(heat->test_case, pair->ends, 0);
        if (all || text_matches(only, first))
            enlist(heat, &round.trials[round.count++], pair,
                   case_id(heat->test_case, pair->ends, course->lap));
        free(first);
    }
    if (is_incast(heat))
        count_sharers(heat, &round);
    /* An incast is slow by design, and would not be one alone. */
    heat->in_company = round.count > 1 && !is_incast(heat);
    forecast_show(&course->forecast, course->run->terminal);
    course_run_round(course, &round);
    free(round.trials);
}

static bool may_start_round(struct course *course)
{
    if (course->run->fail_fast && course->run->failed && !course->error.cause)
        error_set(&course->error, CAUSE_INTERRUPTED, "--fail-fast stopped it at a failure");
    return course_may_go_on(course) && (course->lap == 0 || clock_now() < course->ends_at);
}

static void run_rounds(struct heat *heat)
{
    struct course *course = heat->course;
    struct forecast *forecast = &course->forecast;
    /* Anew for each case, since a host may have been lost during the last. */
    struct pairing pairing;
    pairing_make(&pairing, course->run->rails, run_rule_of(heat->test_case, course->run->names));
    course->wants_all |= !pairing.rule.listed;
    forecast->test_case = heat->test_case;
    forecast->rounds_of_case = pairing.rounds;
    for (size_t round = 0, count; round < pairing.rounds && may_start_round(course); round++) {
        const struct pair *pairs = pairing_round(&pairing, round, &count);
        /* Pairs that joined one group together would hear each other. */
        size_t at_once = expects(heat, PARAM_GROUP) ? 1 : count;
        forecast->round = round;
        for (size_t i = 0; i < count; i++)
            course->paired[pairs[i].seats[0]] = course->paired[pairs[i].seats[1]] = true;
        for (size_t start = 0; start < count && may_start_round(course); start += at_once)
            run_together(heat, pairs + start, at_once);
        forecast_count_round(forecast);
    }
    pairing_clear(&pairing);
}

static void on_lone_finished(void *context, const struct trial *trial)
{
    struct heat *heat = context;
    heat->lone_result = result_of(trial);
    heat->lone_slow = verdict_is_slow(&trial->own.evidence);
    heat->lone_confessed = take_confessions(heat, trial, heat->lone_result);
}

cJSON *heat_run_alone(struct heat *heat, const struct pair *pair, int64_t baseline)
{
    struct trial trial;
    heat->lone_result = NULL;
    if (!course_may_go_on(heat->course))
        return NULL;
    enlist(heat, &trial, pair, case_id(heat->test_case, pair->ends, heat->course->lap));
    trial.own.evidence.references.baseline = baseline;
    course_run_round(heat->course,
                     &(struct round){&trial, 1, .finished = on_lone_finished, .context = heat});
    return heat->lone_result;
}

static enum status check_pair(void *context, const struct pair *pair, const struct mishap *like)
{
    struct heat *heat = context;
    enum status status = STATUS_ERROR;
    cJSON *result = heat_run_alone(heat, pair, like->baseline);
    if (result && !heat->lone_confessed)
        status_parse(json_text(result, "status"), &status);
    cJSON_Delete(result);
    return status;
}

void heat_run(struct course *course, const struct test_case *test_case)
{
    struct heat *heat = xcalloc(1, sizeof(*heat));
    heat->course = course;
    heat->test_case = test_case;
    heat->inquest = (struct inquest){&course->suspects, check_pair, .context = heat};
    heat->slow_alone = xcalloc(course->suspects.seat_count, sizeof(int));
    heat->compared = xcalloc(course->suspects.seat_count, sizeof(int));
    heat->slow_together = xcalloc(course->suspects.rail_count, sizeof(int));
    inquest_open(&heat->inquest);
    run_rounds(heat);
    heat_judge_the_waiting(heat);
    inquest_close(&heat->inquest);
    free(heat->slow_alone);
    free(heat->compared);
    free(heat->slow_together);
    free(heat);
}
