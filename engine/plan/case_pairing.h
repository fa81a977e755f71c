/* How a case is paired: its pattern, its rule for pairing_make(), and which pairs run together. */
#pragma once

#include "plan/pairing.h"
#include "plan/plan.h"

static inline const struct pair_pattern *case_pattern(const struct test_case *test_case)
{
    return params_pattern(&test_case->params);
}

/* `names` are the run's hosts. */
static inline struct pairing_rule case_pairing_rule(const struct test_case *test_case,
                                                    const struct host_list *names)
{
    return (struct pairing_rule){(enum pairs)test_case->params.value[PARAM_PAIRS],
                                 (enum rails_mode)test_case->params.value[PARAM_RAILS],
                                 test_case->pairs, names};
}

/* How many of a round's pairs may run at the same time. With a fixed multicast group they take
 * turns, since each would receive the others' messages. */
static inline size_t case_pairs_at_once(const struct test_case *test_case, size_t pairs_in_round)
{
    return test_case->params.value[PARAM_GROUP] == UNSET ? pairs_in_round : 1;
}
