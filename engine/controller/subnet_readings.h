/* Reads the counters and the forwarding tables of the subnets that were found, all subnets at once.
 */
#pragma once

#include "controller/subnets.h"

enum subnet_extent {
    SUBNET_WHOLE,
    SUBNET_FOR_RUN /* the switches' cabled ports, with what they sent; the routes to the hosts'
                      ports */
};

/* Replaces the ports' `counters`. */
void subnet_readings_counters(const struct subnets *subnets, enum subnet_extent extent);
/* Gives the switches their `routes`. For one that has them, it compares instead, and marks the map
 * if a route to a port of the hosts has changed. */
void subnet_readings_routes(const struct subnets *subnets, enum subnet_extent extent);
