/* The pairs of `paths` on InfiniBand, where the forwarding tables tell each pair's path. */
#pragma once

#include "controller/case_state.h"

/* Adds pairs until they cross every link that a route between the ports does. It does nothing
 * unless a subnet could be asked. */
void case_routes_cover(struct case_state *state, struct pairing *pairing);
