/* The way that a flow takes between two ports: a shortest one, chosen by ECMP or by tables. */
#pragma once

#include "sim/world.h"

enum {
    SIM_MOST_HOPS = 12
};

/* What a switch may hash, beside the two addresses. */
struct sim_header {
    uint64_t source_port;
    uint64_t queue_pair; /* 0 in a packet that has none */
    uint64_t packet;     /* tells one packet from the next, for a switch that sprays them */
};

struct sim_path {
    struct sim_port *source, *destination;
    struct sim_hop *hops[SIM_MOST_HOPS];
    int hop_count;
    struct sim_header header;
    bool found;   /* else no cables join the two. From a port to itself there are no hops */
    bool sprayed; /* the hops are one packet's, and others go otherwise */
    double share; /* of a flow's packets: below 1 only among sim_ways() */
};

/* Routes avoid no fault but `unrouted`. */
struct sim_path sim_route(const struct sim_world *world, struct sim_port *source,
                          struct sim_port *destination, struct sim_header header);
/* Of a switch's own packet. Its `source` is the destination too. */
struct sim_path sim_route_from(const struct sim_world *world, struct sim_node *source,
                               struct sim_port *destination, struct sim_header header);
/* Adds a flow to the count of each hop of its path. */
void sim_count_flow(const struct sim_path *path);
void sim_count_bytes(const struct sim_world *world, const struct sim_path *path, double bytes);
/* Each path that a flow's packets take: only its own, unless they are sprayed. The caller frees the
 * array. */
struct sim_path *sim_ways(const struct sim_world *world, const struct sim_path *path,
                          size_t *count) NEVER_NULL;
