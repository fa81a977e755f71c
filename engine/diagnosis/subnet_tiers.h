/* Which of an InfiniBand subnet's switches are leaves, and how far above those the others are. */
#pragma once

#include "model/subnet.h"

/* By node: 1 for a leaf, 2 for a spine and so on; 0 for an adapter, and for a switch from which no
 * leaf is reached. The caller frees it. */
int *subnet_tiers_find(const struct subnet *subnet);
