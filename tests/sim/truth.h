/* What was really wrong during a run, as JSON, for a test to score the verdict against. */
#pragma once

#include "sim/world.h"

bool sim_truth_write(struct sim_world *world, const char *path, struct error *error);
