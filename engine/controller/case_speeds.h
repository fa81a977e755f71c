/* Judging a case's speeds once its rounds are over: each against the median of all, and each slow
 * pair again with no other traffic. */
#pragma once

#include "controller/case_state.h"

/* Counts a result towards the median. */
void case_speeds_add(struct case_state *state, const struct pair *pair, struct speed speed);
/* Publishes all deferred results. */
void case_speeds_judge(struct case_state *state);
