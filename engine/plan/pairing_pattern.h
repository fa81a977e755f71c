/* Adds the pairs of a pattern that is small enough to store: one with a formula, or one server. */
#pragma once

#include "plan/pairing.h"

void pairing_add_pattern(struct pairing *pairing);
/* Adds a pair for each live endpoint that has no live partner among the stored pairs. */
void pairing_replace_dead_partners(struct pairing *pairing);
