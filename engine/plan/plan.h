/* The cases of a run, before they are paired with hosts. */
#pragma once

#include "plan/settings.h"

enum {
    MOST_CASES = 100000
};

struct test_case {
    const char *scenario, *name; /* the plan owns them */
    const struct test *test;
    struct params params;
    char *id_prefix;        /* of its results' ids: "nightly/ucmatose[connections=16,size=100]" */
    bool swept;             /* its size is the stock sweep's, and not the user's */
    int repeat_number;      /* from 1, among the cases that have its stem */
    int repeat_count;       /* how many those are */
    const cJSON *pairs;     /* if not NULL, only these run: see pair_list.h. The plan owns them */
    int64_t earlier_median; /* the median speed of the run that it repeats; or 0 */
};

/* Whether its pairs are there to load the fabric together, so that fewer would prove less. */
static inline bool case_is_a_load(const struct test_case *test_case)
{
    int64_t pairs = test_case->params.value[PARAM_PAIRS];
    return pairs == PAIRS_INCAST || pairs == PAIRS_BISECTION;
}

struct plan {
    struct test_case *cases;
    size_t count;
    bool full;    /* an entry went past MOST_CASES */
    cJSON *notes; /* what the input asks for that has no effect */
    cJSON *unmet_defaults;
    cJSON *names; /* and whatever else its cases point to */
    struct settings overrides;
};

void plan_init(struct plan *plan);
/* Adds a case for each combination of the entry's lists. `defaults` may be NULL. */
void plan_add(struct plan *plan, const char *scenario, const char *name, const struct settings *own,
              const struct settings *defaults, struct position position,
              struct input_errors *errors);
void plan_number_repeats(struct plan *plan);
/* A result's id; without `ends`, the part of it that does not depend on hosts. `cycle` counts the
 * times that the plan has been run before. Free it. */
char *case_id(const struct test_case *test_case, const struct endpoint *ends,
              int64_t cycle) NEVER_NULL;
void plan_clear(struct plan *plan);
