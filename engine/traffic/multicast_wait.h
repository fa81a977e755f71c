/* Waiting until a multicast group delivers. Switches learn of its members only some time after they
 * have joined. */
#pragma once

#include "traffic/flow.h"

/* Returns once every receiver has heard an empty probe from each of the sender's connections. */
bool multicast_wait_for_members(struct flow *flow, struct error *error);
