#include "diagnosis/subnet_reach.h"

static void own_link(const struct topology *topology, struct subnet_map *map, int link)
{
    subnet_map_own_cable(map, topology_cable_of(topology, link)->ports[0]);
}

/* A search by breadth from that leaf, and then back from the others. */
static void mark_shortest_ways(const struct topology *topology, struct subnet_map *map, int leaf,
                               const bool *has_ports)
{
    int *queue = xcalloc(topology->switch_count, sizeof(int)),
        *depths = xcalloc(topology->switch_count, sizeof(int)), count = 0;
    bool *leads_on = xcalloc(topology->switch_count, sizeof(bool));
    depths[queue[count++] = leaf] = 1;
    for (int next = 0; next < count; next++) {
        const struct fabric_switch *node = &topology->switches[queue[next]];
        for (int i = 0; i < node->link_count; i++) {
            int far = topology_link_to(topology, node->links[i]);
            if (!depths[far])
                depths[queue[count++] = far] = depths[queue[next]] + 1;
        }
    }
    while (count-- > 0) {
        int near = queue[count];
        const struct fabric_switch *node = &topology->switches[near];
        leads_on[near] = has_ports[near];
        for (int i = 0; i < node->link_count; i++) {
            int far = topology_link_to(topology, node->links[i]);
            if (depths[far] == depths[near] + 1 && leads_on[far]) {
                leads_on[near] = true;
                own_link(topology, map, node->links[i]);
            }
        }
    }
    free(queue);
    free(depths);
    free(leads_on);
}

static void mark_routes(const struct topology *topology, struct subnet_map *map, size_t from)
{
    for (size_t to = 0; to < topology->endpoint_count; to++) {
        if (!topology_in_one_subnet(topology, from, to))
            continue;
        struct fabric_path path = topology_subnets_path(topology, from, to);
        for (int i = 0; i < path.link_count; i++)
            own_link(topology, map, path.links[i]);
    }
}

void subnet_reach_mark(const struct topology *topology, struct subnet_map *map)
{
    bool *has_ports = xcalloc(topology->switch_count, sizeof(bool));
    for (size_t index = 0; index < topology->endpoint_count; index++) {
        int leaf = topology_leaf(topology, index);
        if (topology->places[index].map != map || leaf == NO_SWITCH || has_ports[leaf])
            continue;
        has_ports[leaf] = true;
        mark_shortest_ways(topology, map, leaf, has_ports);
        mark_routes(topology, map, index);
    }
    free(has_ports);
}
