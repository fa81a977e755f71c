/* Making the result of a finished pair run. */
#pragma once

#include "controller/pair_run.h"
#include "diagnosis/verdict.h"
#include "model/result.h"

/* It lacks what only the run knows: the rails, the median, `reproduce` and `known_failure`. */
struct result pair_result(const struct pair_run *pair_run, const struct verdict *verdict);
