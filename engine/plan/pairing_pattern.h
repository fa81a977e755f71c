/* Adds the pairs of a pattern that is small enough to store: one with a formula, or one server. */
#pragma once

#include "plan/pairing.h"

void pairing_add_pattern(struct pairing *pairing);
