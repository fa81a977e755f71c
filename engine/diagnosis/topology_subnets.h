/* The part of a topology that is known from InfiniBand subnets, and not from traces. Its switches
 * and cables keep their numbers, and never retire. */
#pragma once

#include "diagnosis/topology.h"
#include "model/subnet.h"

enum {
    NO_ENDPOINT = -1
};

struct subnet_map {
    const struct subnet *subnet;
    /* Its owner sets this once the forwarding tables are known not to tell a pair's path. */
    enum {
        ROUTES_HOLD,
        ROUTES_CHANGED,
        ROUTES_ADAPT
    } routes;
    int unread_tables; /* the switches that were asked for theirs in vain */
    int *switch_of;    /* by node; NO_SWITCH for an adapter or a router */
    int *link_of; /* by port: the link that leaves by it; NO_LINK unless it joins two switches */
    int *endpoint_of; /* by port: the endpoint index that has its GUID, or NO_ENDPOINT */
    /* By port: its cable is of the topology's hosts, or their traffic can take it. subnet_reach.h
     * sets those between switches. */
    bool *is_own;
    bool *has_own_name; /* by node: no other has its description */
    int *switch_links;
};

/* Adds the subnet's switches and cables, and gives the ports that have its GUIDs their leaves.
 * Their adapters get the user's names. The subnet must outlive the topology. */
struct subnet_map *topology_add_subnet(struct topology *topology, struct subnet *subnet);
void topology_subnets_clear(struct topology *topology);

/* Sets `is_own` at both of its ends. */
void subnet_map_own_cable(struct subnet_map *map, int port);
/* The switch that has the port; NO_SWITCH for any other port, and for NO_SUBNET_PORT. */
int subnet_map_switch(const struct subnet_map *map, int port);
/* Any port's end of its cable. */
struct link_end subnet_map_end(const struct subnet_map *map, int port);
/* Whether the port is the one from which its cable is told: a host's, or that of the lower tier. */
bool subnet_map_starts_cable(const struct topology *topology, const struct subnet_map *map,
                             int port);
/* The members `from` and `to`, as that port and its peer; with `width` and `speed` where known. */
void subnet_map_cable_to_json(const struct subnet_map *map, int port, cJSON *json);

/* Ports that did not tell something. */
struct blind_ports {
    int count, example;
};

/* See subnet_port_is_silent(). */
struct blind_ports subnet_map_find_silent(const struct subnet_map *map);

/* For two ports of one subnet. It is the same for every label. */
struct fabric_path topology_subnets_path(const struct topology *topology, size_t from, size_t to);
/* From a leaf, which is given as its node, to any port of an adapter. */
struct fabric_path subnet_map_path(const struct subnet_map *map, int node, int goal);
