#include "controller/forecast.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"

static double duration_of(const struct test_case *test_case)
{
    return (double)MAX(test_case->params.value[PARAM_DURATION], 0);
}

void forecast_init(struct forecast *forecast, const struct run *run)
{
    *forecast = (struct forecast){.run = run, .started_at = clock_now(), .told_at = clock_now()};
    size_t rounds[PAIRS_LISTED + 1][RAILS_ALL + 1] = {{0}};
    for (const struct test_case *each = run->plan->cases;
         each < run->plan->cases + run->plan->count; each++) {
        struct pairing_rule rule = run_rule_of(each, run->names);
        size_t *known = &rounds[rule.listed ? PAIRS_LISTED : rule.pattern][rule.mode];
        if (!*known || (rule.listed && each->pairs != each[-1].pairs)) {
            struct pairing pairing;
            pairing_make(&pairing, run->rails, rule);
            *known = pairing.rounds;
            pairing_clear(&pairing);
        }
        forecast->rounds += (int64_t)*known;
        forecast->planned += (double)*known * duration_of(each);
    }
}

void forecast_count_round(struct forecast *forecast)
{
    forecast->rounds_done++;
    forecast->planned_done += duration_of(forecast->test_case);
}

/* A round takes its case's duration, and as much on top as the rounds so far did. 0 if unknown. */
static int64_t time_left(const struct forecast *forecast)
{
    int64_t elapsed = clock_now() - forecast->started_at, left = 0;
    if (forecast->rounds_done > 0 && forecast->rounds_done < forecast->rounds &&
        !forecast->run->only) {
        double extra =
            MAX((double)elapsed - forecast->planned_done, 0) / (double)forecast->rounds_done;
        left = (int64_t)MIN(forecast->planned - forecast->planned_done +
                                extra * (double)(forecast->rounds - forecast->rounds_done),
                            (double)(INT64_MAX / 2));
    }
    return MAX(left, forecast->run->lasts - elapsed);
}

void forecast_show(struct forecast *forecast, struct terminal *terminal)
{
    const struct plan *plan = forecast->run->plan;
    bool is_due = !terminal->interactive && clock_now() - forecast->told_at >= MINUTE;
    if (!terminal->interactive && !is_due) {
        terminal_settle(terminal);
        return;
    }
    struct error line = {0};
    int64_t left = time_left(forecast);
    error_append(&line, "[%td/%zu", forecast->test_case - plan->cases + 1, plan->count);
    if (forecast->rounds_of_case > 1)
        error_append(&line, ", round %zu/%zu", forecast->round + 1, forecast->rounds_of_case);
    if (left >= HOUR)
        error_append(&line, ", about %" PRId64 " h %" PRId64 " min left", left / HOUR,
                     left % HOUR / MINUTE);
    else if (left >= 5 * SECOND)
        error_append(&line, ", about %" PRId64 " %s left",
                     left / (left < 2 * MINUTE ? SECOND : MINUTE), left < 2 * MINUTE ? "s" : "min");
    forecast->told_at = clock_now();
    (is_due ? terminal_note : terminal_progress)(terminal, "%s] %s", line.message,
                                                 forecast->test_case->stem);
}
