/* Adds the pairs that a pair list names, by looking up its hosts and ports on the rails. */
#pragma once

#include "plan/pairing.h"

/* A pair that the list names twice is added once. */
void pairing_add_list(struct pairing *pairing);
