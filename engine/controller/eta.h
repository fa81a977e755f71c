/* How far a run has come, and how long the rest will take. */
#pragma once

#include "controller/run.h"

struct eta {
    const struct run *run;
    int64_t started_at, told_at;
    /* Of one lap: its rounds, and the sum of their cases' durations. */
    int64_t rounds, rounds_done;
    double planned, planned_done;
    /* Where it is: */
    const struct test_case *test_case;
    size_t round, rounds_of_case;
};

void eta_init(struct eta *eta, const struct run *run);
void eta_count_round(struct eta *eta);
/* On a terminal's progress line; into a pipe, a line each minute. */
void eta_show(struct eta *eta, struct terminal *terminal);
