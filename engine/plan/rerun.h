/* --rerun: narrows a plan to the cases and pairs that failed or had an error in an earlier run. */
#pragma once

#include "plan/plan.h"

/* Call plan_number_repeats() first. Fails if the run in `folder` has no failure or error, or has
 * one that belongs to no case of the plan. `*had_baseline` tells whether that run was compared with
 * a baseline. */
bool rerun_narrow(struct plan *plan, const char *folder, bool *had_baseline, struct error *error);
