/* Judging a heat's speeds once its rounds are over: by their median, and the slow ones alone. */
#include <sys/param.h>

#include "controller/case_run_private.h"
#include "controller/result.h"
#include "diagnosis/expectations.h"
#include "plan/known_failures.h"

/* An endpoint that has been slow alone this often is not run alone again. Otherwise a bound that
 * nobody meets would have all pairs take turns. Likewise a rail whose pairs were slow only under a
 * bisection's load. */
enum {
    MOST_CONFIRMATIONS = 2
};

static void blame_the_spine(struct case_run *case_run, const struct deferred_result *slow)
{
    struct error why;
    error_set(&why, CAUSE_BELOW_THRESHOLD,
              "pairs that are fast alone are slow in the bisection, so suspect what they share. "
              "One failure: %s",
              json_text(slow->json, "message"));
    error_advise(&why, "Check the links between the switches, the routing and the congestion "
                       "control. If the spine is oversubscribed by design, lower the bound.");
    json_put_text(slow->json, "advice", why.advice);
    if (!known_failures_find(case_run->run_state->run->known_failures, json_text(slow->json, "id")))
        suspects_add_rail(&case_run->run_state->suspects, &slow->pair, &why, 1);
    case_run_publish(case_run, &slow->pair, slow->json, true);
}

/* If the bound is `under_load`, being fast alone clears the ports but not the result. */
static void confirm_slow(struct case_run *case_run, struct deferred_result *slow, bool under_load)
{
    int *together =
        &case_run->slow_together[slow->pair.indexes[0] % case_run->run_state->suspects.rail_count];
    if (under_load && *together >= MOST_CONFIRMATIONS) {
        blame_the_spine(case_run, slow);
        return;
    }
    int *counts[ENDS] = {&case_run->slow_alone[slow->pair.indexes[0]],
                         &case_run->slow_alone[slow->pair.indexes[1]]};
    cJSON *alone = MAX(*counts[0], *counts[1]) < MOST_CONFIRMATIONS
                       ? case_run_retest(case_run, &slow->pair,
                                         speed_from_json(json_get(slow->json, "baseline")).value)
                       : NULL;
    if (!alone || has_status(alone, STATUS_ERROR)) {
        json_push_text(json_get(slow->json, "warnings"), "it was not run again alone");
        cJSON_Delete(alone);
        case_run_publish(case_run, &slow->pair, slow->json, false);
        return;
    }
    if (under_load && has_status(alone, STATUS_PASS)) {
        ++*together;
        json_push_text(json_get(slow->json, "warnings"), "alone, it passed with %s",
                       speed_show(speed_from_json(json_get(alone, "metrics"))).text);
        cJSON_Delete(alone);
        blame_the_spine(case_run, slow);
        return;
    }
    *counts[0] += case_run->lone_slow;
    *counts[1] += case_run->lone_slow;
    json_push_text(json_get(alone, "warnings"), "this is of the pair alone; in its round, %s",
                   json_text(slow->json, "message"));
    cJSON_Delete(slow->json);
    case_run_publish(case_run, &slow->pair, alone, case_run->lone_confessed);
}

static void find_median(struct case_run *case_run)
{
    struct speed *peers = &case_run->peers;
    /* Of two in the middle, the faster: else one slow pair of two would be the standard. */
    if (case_run->speeds.count > 1)
        peers->value = histogram_percentile(&case_run->speeds, peers->is_latency ? 500 : 501);
    /* The pairs that failed are no standard for each other. */
    int64_t earlier = case_run->speeds.count ? case_run->test_case->earlier_median : 0;
    if (earlier > 0 && (!peers->value || (earlier < peers->value) == peers->is_latency))
        peers->value = earlier;
}

static void warn_of_few_peers(const struct case_run *case_run,
                              const struct deferred_result *waiting)
{
    cJSON *warnings = json_get(waiting->json, "warnings");
    if (case_run->speeds.count == 1 && !case_run->peers.value)
        json_push_text(warnings, "min_vs_peers was not checked: it has no peers");
    if (case_run->speeds.count < 2 || case_run->test_case->earlier_median > 0 ||
        is_incast(case_run))
        return;
    for (int end = 0; end < ENDS; end++) {
        if (case_run->compared[waiting->pair.indexes[end]] > case_run->speeds.count / 2) {
            json_push_text(
                warnings, "min_vs_peers cannot tell whether %s is slow: it is in most of the pairs",
                endpoint_label(&waiting->pair.ends[end]).text);
            return;
        }
    }
}

void case_judge_speeds(struct case_run *case_run)
{
    find_median(case_run);
    for (struct deferred_result each;
         deferred_results_take(&case_run->waiting, &each, &case_run->run_state->error);) {
        struct error error;
        /* Under load, pairs differ by the luck of their routes; only its other bounds hold there.
         */
        bool under_load = case_is_a_load(case_run->test_case) && has_status(each.json, STATUS_FAIL);
        if (has_status(each.json, STATUS_PASS) &&
            !expectations_check_median(&case_run->test_case->params,
                                       speed_from_json(json_get(each.json, "metrics")),
                                       case_run->peers.value, &error))
            result_put_status(each.json, STATUS_FAIL, &error);
        warn_of_few_peers(case_run, &each);
        if (has_status(each.json, STATUS_FAIL) && each.had_company)
            confirm_slow(case_run, &each, under_load);
        else
            case_run_publish(case_run, &each.pair, each.json, false);
        fleet_catch_up(case_run->run_state->run_context.fleet);
    }
}
