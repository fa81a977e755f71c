/* Judging a heat's speeds once its rounds are over: by their median, and the slow ones alone. */
#include <sys/param.h>

#include "controller/heat_private.h"
#include "controller/result.h"
#include "diagnosis/expectations.h"
#include "plan/known_failures.h"

/* An endpoint that has been slow alone this often is not run alone again. Otherwise a bound that
 * nobody meets would have all pairs take turns. Likewise a rail whose pairs were slow only under a
 * bisection's load. */
enum {
    MOST_CONFIRMATIONS = 2
};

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
    heat_publish(heat, &slow->pair, slow->json, true);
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
            ? heat_run_alone(heat, &slow->pair, speed_of(json_get(slow->json, "baseline")).value)
            : NULL;
    if (!alone || has_status(alone, STATUS_ERROR)) {
        json_push_text(json_get(slow->json, "warnings"), "it was not run again alone");
        cJSON_Delete(alone);
        heat_publish(heat, &slow->pair, slow->json, false);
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
    heat_publish(heat, &slow->pair, alone, heat->lone_confessed);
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

void heat_judge_the_waiting(struct heat *heat)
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
            heat_publish(heat, &each.pair, each.json, false);
        fleet_catch_up(heat->course->court.fleet);
    }
}
