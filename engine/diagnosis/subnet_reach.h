/* Which cables between a subnet's switches the traffic of a topology's hosts can take. */
#pragma once

#include "diagnosis/topology_subnets.h"

/* Makes those the map's own that lie on a route between two of the ports, or on a shortest way,
 * which adaptive routing or other tables could take. */
void subnet_reach_mark(const struct topology *topology, struct subnet_map *map);
