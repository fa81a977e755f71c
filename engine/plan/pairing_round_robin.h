/* Pairs every host with every other. The pairs are computed one round at a time, so memory grows
 * with the number of endpoints and not with its square. */
#pragma once

#include "plan/pairing.h"

/* Sets the pairing's `rounds` and `count`. */
void round_robin_count(struct pairing *pairing);
/* Replaces the stored pairs with those of that round. */
void round_robin_store_round(struct pairing *pairing, size_t round);
