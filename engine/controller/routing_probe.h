/* Shows whether the switches of InfiniBand route adaptively. Even traffic loads the links alike
 * either way, so one pair of each subnet writes alone, and the switches then tell what they sent.
 */
#pragma once

#include "controller/run_state.h"

/* It gives no result. False if no pair has a choice of ways, or none passed. */
bool routing_probe_run(struct run_state *run);
