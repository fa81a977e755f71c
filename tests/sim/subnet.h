/* Hands an agent's questions about its InfiniBand subnet to the test, which has ibsim answer them.
 */
#pragma once

#include "sim/world.h"

/* The reply to an "ask_subnet". It takes no simulated time. */
cJSON *sim_subnet_ask(const struct sim_world *world, const struct sim_host *host,
                      const cJSON *question) NEVER_NULL;
