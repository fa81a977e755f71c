#include "controller/eta.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"

static double duration_of(const struct test_case *test_case)
{
    return (double)MAX(test_case->params.value[PARAM_DURATION], 0);
}

void eta_init(struct eta *eta, const struct run *run)
{
    *eta = (struct eta){.run = run, .started_at = clock_now(), .told_at = clock_now()};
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
        eta->rounds += (int64_t)*known;
        eta->planned += (double)*known * duration_of(each);
    }
}

void eta_count_round(struct eta *eta)
{
    eta->rounds_done++;
    eta->planned_done += duration_of(eta->test_case);
}

/* A round takes its case's duration, and as much on top as the rounds so far did. 0 if unknown. */
static int64_t time_left(const struct eta *eta)
{
    int64_t elapsed = clock_now() - eta->started_at, left = 0;
    if (eta->rounds_done > 0 && eta->rounds_done < eta->rounds && !eta->run->only) {
        double extra = MAX((double)elapsed - eta->planned_done, 0) / (double)eta->rounds_done;
        left = (int64_t)MIN(eta->planned - eta->planned_done +
                                extra * (double)(eta->rounds - eta->rounds_done),
                            (double)(INT64_MAX / 2));
    }
    return MAX(left, eta->run->lasts - elapsed);
}

void eta_show(struct eta *eta, struct terminal *terminal)
{
    const struct plan *plan = eta->run->plan;
    bool is_due = !terminal->interactive && clock_now() - eta->told_at >= MINUTE;
    if (!terminal->interactive && !is_due) {
        terminal_settle(terminal);
        return;
    }
    struct error line = {0};
    int64_t left = time_left(eta);
    error_append(&line, "[%td/%zu", eta->test_case - plan->cases + 1, plan->count);
    if (eta->rounds_of_case > 1)
        error_append(&line, ", round %zu/%zu", eta->round + 1, eta->rounds_of_case);
    if (left >= HOUR)
        error_append(&line, ", about %" PRId64 " h %" PRId64 " min left", left / HOUR,
                     left % HOUR / MINUTE);
    else if (left >= 5 * SECOND)
        error_append(&line, ", about %" PRId64 " %s left",
                     left / (left < 2 * MINUTE ? SECOND : MINUTE), left < 2 * MINUTE ? "s" : "min");
    eta->told_at = clock_now();
    (is_due ? terminal_note : terminal_progress)(terminal, "%s] %s", line.message,
                                                 eta->test_case->id_prefix);
}
