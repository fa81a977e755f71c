/* One case on all its pairs: its rounds; then the slow pairs again, alone; then the inquest. */
#include <sys/param.h>

#include "base/clock.h"
#include "base/histogram.h"
#include "base/text.h"
#include "controller/course.h"
#include "controller/result.h"
#include "controller/waiting.h"
#include "diagnosis/expectations.h"
#include "diagnosis/inquest.h"
#include "diagnosis/verdict.h"
#include "plan/known_failures.h"

/* An endpoint that has been slow alone this often is not run alone again. Otherwise a bound that
 * nobody meets would have all pairs take turns. Likewise a rail whose pairs were slow only under a
 * bisection's load. */
enum {
    MOST_CONFIRMATIONS = 2
};

struct heat {
    struct course *course;
    const struct test_case *test_case;
    struct inquest inquest;
    struct waiting_room waiting;
    bool in_company; /* the running round has several trials */
    struct histogram speeds;
    struct speed peers;         /* their median; 0 until it is known */
    int *slow_alone, *compared; /* by seat */
    int *slow_together;         /* by rail */
    /* Of the trial that ran alone last: */
    cJSON *lone_result;
    bool lone_slow, lone_confessed;
};

static bool expects(const struct heat *heat, enum param_id id)
{
    return heat->test_case->params.value[id] != UNSET;
}

static bool has_status(const cJSON *result, enum status status)
{
    return json_is(result, "status", status_name(status));
}

static bool is_incast(const struct heat *heat)
{
    return heat->test_case->params.value[PARAM_PAIRS] == PAIRS_INCAST;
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

/* Takes the result. One whose end has owned up to it is no matter for the inquest. */
static void publish(struct heat *heat, const struct pair *pair, cJSON *result, bool confessed)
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
        publish(heat, &trial->pair, result, take_confessions(heat, trial, result));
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
    forecast->test_case = heat->test_case;
    forecast->rounds_of_case = pairing.rounds;
    for (size_t round = 0, count; round < pairing.rounds && may_start_round(course); round++) {
        const struct pair *pairs = pairing_round(&pairing, round, &count);
        /* Pairs that joined one group together would hear each other. */
        size_t at_once = expects(heat, PARAM_GROUP) ? 1 : count;
        forecast->round = round;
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

/* NULL if the run must stop. The caller deletes the result. */
static cJSON *run_alone(struct heat *heat, const struct pair *pair, int64_t baseline)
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

static void blame_the_spine(struct heat *heat, const struct waiting_result *slow)
{
    struct error why;
    error_set(&why, CAUSE_BELOW_THRESHOLD,
              "pairs that are fast alone are slow in the bisection, so suspect what they share. "
              "One failure: %s",
              json_text(slow->json, "message"));
    error_advise(&why, "Check the links between the switches, the routing and the congestion "
                       "control. If the spine is oversubscribed by design, lower the bound.");
    json_put_text(slow->json, "advice", why.advice);
    if (!known_failures_find(heat->course->run->known_failures, json_text(slow->json, "id")))
        suspects_add_rail(&heat->course->suspects, &slow->pair, &why, 1);
    publish(heat, &slow->pair, slow->json, true);
}

/* If the bound is `under_load`, being fast alone clears the ports but not the result. */
static void confirm_slow(struct heat *heat, struct waiting_result *slow, bool under_load)
{
    int *together = &heat->slow_together[slow->pair.seats[0] % heat->course->suspects.rail_count];
    if (under_load && *together >= MOST_CONFIRMATIONS) {
        blame_the_spine(heat, slow);
        return;
    }
    int *counts[ENDS] = {&heat->slow_alone[slow->pair.seats[0]],
                         &heat->slow_alone[slow->pair.seats[1]]};
    cJSON *alone =
        MAX(*counts[0], *counts[1]) < MOST_CONFIRMATIONS
            ? run_alone(heat, &slow->pair, speed_of(json_get(slow->json, "baseline")).value)
            : NULL;
    if (!alone || has_status(alone, STATUS_ERROR)) {
        json_push_text(json_get(slow->json, "warnings"), "it was not run again alone");
        cJSON_Delete(alone);
        publish(heat, &slow->pair, slow->json, false);
        return;
    }
    if (under_load && has_status(alone, STATUS_PASS)) {
        ++*together;
        json_push_text(json_get(slow->json, "warnings"), "alone, it passed with %s",
                       speed_show(speed_of(json_get(alone, "metrics"))).text);
        cJSON_Delete(alone);
        blame_the_spine(heat, slow);
        return;
    }
    *counts[0] += heat->lone_slow;
    *counts[1] += heat->lone_slow;
    json_push_text(json_get(alone, "warnings"), "this is of the pair alone; in its round, %s",
                   json_text(slow->json, "message"));
    cJSON_Delete(slow->json);
    publish(heat, &slow->pair, alone, heat->lone_confessed);
}

static void find_median(struct heat *heat)
{
    struct speed *peers = &heat->peers;
    /* Of two in the middle, the faster: else one slow pair of two would be the standard. */
    if (heat->speeds.count > 1)
        peers->value = histogram_percentile(&heat->speeds, peers->is_latency ? 500 : 501);
    /* The pairs that failed are no standard for each other. */
    int64_t earlier = heat->speeds.count ? heat->test_case->earlier_peers : 0;
    if (earlier > 0 && (!peers->value || (earlier < peers->value) == peers->is_latency))
        peers->value = earlier;
}

static void warn_of_few_peers(const struct heat *heat, const struct waiting_result *waiting)
{
    cJSON *warnings = json_get(waiting->json, "warnings");
    if (heat->speeds.count == 1 && !heat->peers.value)
        json_push_text(warnings, "min_vs_peers was not checked: it has no peers");
    if (heat->speeds.count < 2 || heat->test_case->earlier_peers > 0 || is_incast(heat))
        return;
    for (int end = 0; end < ENDS; end++) {
        if (heat->compared[waiting->pair.seats[end]] > heat->speeds.count / 2) {
            json_push_text(
                warnings, "min_vs_peers cannot tell whether %s is slow: it is in most of the pairs",
                endpoint_label(&waiting->pair.ends[end]).text);
            return;
        }
    }
}

static void judge_the_waiting(struct heat *heat)
{
    find_median(heat);
    for (struct waiting_result each; waiting_take(&heat->waiting, &each, &heat->course->error);) {
        struct error error;
        /* Under load, pairs differ by the luck of their routes; only its other bounds hold there.
         */
        bool under_load = case_is_a_load(heat->test_case) && has_status(each.json, STATUS_FAIL);
        if (has_status(each.json, STATUS_PASS) &&
            !expectations_check_peers(&heat->test_case->params,
                                      speed_of(json_get(each.json, "metrics")), heat->peers.value,
                                      &error))
            result_set_status(each.json, STATUS_FAIL, &error);
        warn_of_few_peers(heat, &each);
        if (has_status(each.json, STATUS_FAIL) && each.had_company)
            confirm_slow(heat, &each, under_load);
        else
            publish(heat, &each.pair, each.json, false);
        fleet_catch_up(heat->course->court.fleet);
    }
}

static enum status check_pair(void *context, const struct pair *pair, const struct mishap *like)
{
    struct heat *heat = context;
    enum status status = STATUS_ERROR;
    cJSON *result = run_alone(heat, pair, like->baseline);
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
    judge_the_waiting(heat);
    inquest_close(&heat->inquest);
    free(heat->slow_alone);
    free(heat->compared);
    free(heat->slow_together);
    free(heat);
}
