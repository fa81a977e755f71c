/* The plan that the words of `run` and `plan` ask for. */
#pragma once

#include "cli/options.h"
#include "plan/plan.h"

/* Prints every mistake, and returns false if there was one. */
bool request_read(struct plan *plan, const struct arguments *arguments);
