/* The pairs and flow labels of the cases that choose theirs by the topology: `paths`, and a
 * bisection. */
#pragma once

#include "controller/case_state.h"

/* Traces what the case needs, may change the pairing's pairs, and leaves the labels in the state.
 * It does nothing for other cases, or without routers or forwarding tables. */
void case_flows_choose(struct case_state *state, struct pairing *pairing);
