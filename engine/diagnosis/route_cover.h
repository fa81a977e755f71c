/* Chooses pairs whose routes cross every link of an InfiniBand subnet that any of their routes can.
 */
#pragma once

#include "diagnosis/topology_subnets.h"

struct route_cover {
    size_t (*pairs)[ENDS]; /* endpoint indexes; the caller frees them */
    size_t count;
    bool crosses_rails; /* else a pair is on one rail */
};

/* Marks as `crossed` the links on the routes between the `usable` ports, and adds pairs
 * to `cover` until each such link is crossed by two of its pairs, where there are two. */
void route_cover_complete(struct route_cover *cover, struct topology *topology, const bool *usable);
