/* The part of a topology that is known from InfiniBand subnets, and not from traces. Its switches
 * and cables keep their numbers, and never retire. */
#pragma once

#include "diagnosis/topology.h"
#include "model/subnet_tables.h"

enum {
    NO_ENDPOINT = -1
};

struct subnet_map {
    const struct subnet *subnet;
    /* Its owner sets them, and may replace them. NULL while they are not known. */
    const struct subnet_tables *tables;
    int *switch_of; /* by node; NO_SWITCH for an adapter or a router */
    int *link_of;   /* by port: the link that leaves by it; NO_LINK unless it joins two switches */
    int *endpoint_of; /* by port: the endpoint index that has its GUID, or NO_ENDPOINT */
    int *switch_links;
};

/* Adds the subnet's switches and cables, and gives the ports that have its GUIDs their leaves. The
 * subnet must outlive the topology. */
struct subnet_map *topology_add_subnet(struct topology *topology, const struct subnet *subnet);
void topology_subnets_clear(struct topology *topology);

/* Any port's end of its cable. A port of the run's hosts has the user's name for it. */
struct link_end subnet_map_end(const struct topology *topology, const struct subnet_map *map,
                               int port);
/* For two ports of one subnet. It is the same for every label. */
struct fabric_path topology_subnets_path(const struct topology *topology, size_t from, size_t to);
