/* The way that a flow takes between two ports: a shortest one, chosen by ECMP. */
#pragma once

#include "sim/world.h"

enum {
    SIM_MOST_HOPS = 12
};

struct sim_path {
    struct sim_port *source, *destination;
    bool found; /* else no cables join the two. From a port to itself there are no hops */
    struct sim_hop *hops[SIM_MOST_HOPS];
    int hop_count;
};

/* `label` stands for the UDP source port: each switch hashes it with the two addresses. Routes do
 * not avoid faults. */
struct sim_path sim_route(const struct sim_world *world, struct sim_port *source,
                          struct sim_port *destination, uint64_t label);
