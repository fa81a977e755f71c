#include "controller/eta.h"

#include <sys/param.h>

#include "base/clock.h"

static double duration_of(const struct test_case *test_case)
{
    return (double)MAX(test_case->params.value[PARAM_DURATION], 0);
}

void eta_init(struct eta *eta, const struct run_config *config)
{
    *eta = (struct eta){.config = config, .started_at = clock_now()};
    /* Counting a rule's rounds makes all its pairs, so the last count of each pattern is kept. */
    struct counted_rule {
        struct pairing_rule rule;
        size_t rounds;
    } known[PAIR_PATTERNS][RAILS_ALL + 1] = {0};
    const struct test_case *cases = config->plan->cases;
    for (const struct test_case *each = cases; each < cases + config->plan->count; each++) {
        struct pairing_rule rule = case_pairing_rule(each, config->names);
        struct counted_rule *last = &known[rule.pattern][rule.mode];
        if (!last->rounds || !pairing_rules_equal(last->rule, rule)) {
            struct pairing pairing;
            pairing_make(&pairing, config->rails, rule);
            *last = (struct counted_rule){rule, pairing.rounds};
            pairing_clear(&pairing);
        }
        eta->rounds += (int64_t)last->rounds;
        eta->planned += (double)last->rounds * duration_of(each);
    }
}

void eta_count_round(struct eta *eta)
{
    eta->rounds_done++;
    eta->planned_done += duration_of(eta->test_case);
}

/* Each remaining round is taken to last its case's duration, plus the mean overhead of the rounds
 * so far. 0 if unknown. */
static int64_t time_left(const struct eta *eta)
{
    int64_t elapsed = clock_now() - eta->started_at, left = 0;
    if (eta->rounds_done > 0 && eta->rounds_done < eta->rounds && !eta->config->only) {
        double extra = MAX((double)elapsed - eta->planned_done, 0) / (double)eta->rounds_done;
        left = (int64_t)MIN(eta->planned - eta->planned_done +
                                extra * (double)(eta->rounds - eta->rounds_done),
                            (double)(INT64_MAX / 2));
    }
    return MAX(left, eta->config->repeat_for - elapsed);
}

void eta_report(const struct eta *eta)
{
    const struct run_config *config = eta->config;
    const struct run_progress progress = {
        eta->test_case->id_prefix, eta->test_case - config->plan->cases,
        config->plan->count,       eta->round,
        eta->rounds_of_case,       time_left(eta)};
    config->observer.progress(config->observer.context, &progress);
}
