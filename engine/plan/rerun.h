/* --rerun: narrowing a plan to an earlier run's failures and errors. */
#pragma once

#include "plan/plan.h"

/* The plan has been numbered. Fails if the folder has none, or one that is of no case of the plan.
 */
bool rerun_narrow(struct plan *plan, const char *folder, bool *had_baseline, struct error *error);
