#include "diagnosis/link_loads.h"

#include <sys/param.h>

#include "diagnosis/topology_subnets.h"

static int64_t rate_of_port(const struct topology *topology, size_t index)
{
    struct subnet_place place = topology->places[index];
    return link_mode_rate(place.map->subnet->ports[place.port].mode);
}

static int64_t rate_of_link(const struct topology *topology, int link)
{
    const struct cable *cable = topology_cable_of(topology, link);
    return link_mode_rate(cable->map->subnet->ports[cable->ports[0]].mode);
}

/* Each switch spreads what it is asked for over its uplinks. */
int link_loads_oversubscription(const struct topology *topology)
{
    int64_t *asked = xcalloc(topology->switch_count, sizeof(*asked)), most = 1;
    for (size_t index = 0; index < topology->endpoint_count; index++)
        if (topology->places[index].map && topology_leaf(topology, index) != NO_SWITCH)
            asked[topology_leaf(topology, index)] += rate_of_port(topology, index);
    for (int tier = 1; tier < MOST_HOPS; tier++) {
        for (size_t number = 0; number < topology->switch_count; number++) {
            const struct fabric_switch *own = &topology->switches[number];
            int64_t room = 0;
            for (int i = 0; own->map && own->tier == tier && i < own->link_count; i++) {
                int above = topology_link_to(topology, own->links[i]);
                if (topology->switches[above].tier <= tier)
                    continue;
                room += rate_of_link(topology, own->links[i]);
                asked[above] += asked[number] / own->uplinks;
            }
            most = room ? MAX(most, howmany(asked[number], room)) : most;
        }
    }
    free(asked);
    return (int)most;
}

bool link_loads_admit(const struct link_load_rule *rule, int64_t *loads, const size_t pair[ENDS])
{
    const struct topology *topology = rule->topology;
    if (!topology_in_one_subnet(topology, pair[0], pair[1]))
        return true;
    int64_t rate = MIN(rate_of_port(topology, pair[0]), rate_of_port(topology, pair[1]));
    struct fabric_path paths[ENDS] = {{0}};
    for (int end = 0; end < ENDS; end++) {
        if (rule->sends[end])
            paths[end] = topology_subnets_path(topology, pair[end], pair[!end]);
        for (int i = 0; i < paths[end].link_count; i++) {
            int link = paths[end].links[i];
            if (loads[link] && loads[link] + rate > rule->overload * rate_of_link(topology, link))
                return false;
        }
    }
    for (int end = 0; end < ENDS; end++)
        for (int i = 0; i < paths[end].link_count; i++)
            loads[paths[end].links[i]] += rate;
    return true;
}
