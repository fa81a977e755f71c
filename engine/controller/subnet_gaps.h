/* What a run could not see of InfiniBand's switches. */
#pragma once

#include "controller/subnet_watch.h"
#include "plan/gap.h"

/* With `strict`, counters that told nothing keep the run from passing. With `needs_subnets`, so
 * does a subnet that could not be asked. */
void subnet_gaps_find(struct gaps *gaps, const struct subnet_watch *watch, bool strict,
                      bool needs_subnets);
