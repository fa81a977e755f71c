/* One case that is under way on all its pairs: its state, and the steps that its rounds, its
 * judging of speeds and its fault isolation all take. */
#pragma once

#include "base/histogram.h"
#include "controller/deferred_results.h"
#include "controller/run_state.h"
#include "diagnosis/fault_isolation.h"

struct case_state {
    struct run_state *run;
    const struct test_case *test_case;
    struct fault_isolation isolation;
    struct deferred_results deferred;
    bool may_retest; /* a slow pair of the running round may be run again with no other traffic */

    struct histogram speeds; /* of the pairs that min_vs_peers compares */
    struct speed median;     /* its value is 0 until it is known */
    int *compared;           /* by endpoint index: how many of those pairs it is in */
    int *slow_alone;         /* by endpoint index: in how many retests it was slow */
    int *slow_under_load;    /* by rail: its pairs that were slow together and fast alone */
};

/* What came of one pair run. */
struct pair_outcome {
    struct result result;
    bool only_slow;   /* it failed for nothing but its speed */
    bool local_fault; /* an endpoint reported one, and has been added to the suspects */
};

/* Takes `id`. */
void case_init_pair_run(const struct case_state *state, struct pair_run *pair_run,
                        const struct pair *pair, char *id);
/* The caller clears the result, or publishes it. */
struct pair_outcome case_judge_pair_run(struct case_state *state, const struct pair_run *pair_run);
/* Runs the pair again with no other traffic, against that baseline speed. False if the run must
 * stop. */
bool case_retest(struct case_state *state, const struct pair *pair, int64_t baseline,
                 struct pair_outcome *outcome);
/* Takes the result. A failure goes to fault isolation too, unless it is `explained` already. */
void case_publish(struct case_state *state, const struct pair *pair, struct result *result,
                  bool explained);
