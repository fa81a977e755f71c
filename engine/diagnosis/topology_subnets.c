#include "diagnosis/topology_subnets.h"

#include <string.h>

#include "diagnosis/subnet_tiers.h"
#include "diagnosis/trace_store.h"

enum {
    SEVERAL_PORTS = -2
};

static int *new_numbers(size_t count)
{
    _Static_assert((int)NO_SWITCH == (int)NO_LINK && (int)NO_LINK == (int)NO_ENDPOINT,
                   "one filling serves them all");
    int *numbers = xcalloc(count, sizeof(int));
    for (size_t i = 0; i < count; i++)
        numbers[i] = NO_SWITCH;
    return numbers;
}

/* Switches that were never given a name share their maker's, which then names none of them. */
static void name_switches(struct topology *topology, const struct subnet_map *map, size_t first)
{
    struct key_index names = {.key_size = sizeof(topology->switches->name)};
    int *uses = xcalloc(map->subnet->node_count, sizeof(int));
    for (size_t i = first; i < topology->switch_count; i++)
        uses[key_index_add(&names, topology->switches[i].name)]++;
    for (size_t i = first; i < topology->switch_count; i++)
        if (uses[key_index_find(&names, topology->switches[i].name)] > 1)
            memset(topology->switches[i].name, 0, names.key_size);
    free(uses);
    key_index_clear(&names);
}

static void add_switches(struct topology *topology, struct subnet_map *map)
{
    const struct subnet *subnet = map->subnet;
    size_t first = topology->switch_count;
    int *tiers = subnet_tiers_find(subnet);
    for (size_t node = 0; node < subnet->node_count; node++) {
        if (subnet->nodes[node].type != NODE_SWITCH)
            continue;
        map->switch_of[node] = (int)topology->switch_count;
        struct fabric_switch *own = APPEND(topology->switches, topology->switch_count);
        *own = (struct fabric_switch){.became = NO_SWITCH, .tier = tiers[node], .map = map};
        snprintf(own->name, sizeof(own->name), "%.63s",
                 subnet_node_name(&subnet->nodes[node]).text);
        snprintf(own->guid, sizeof(own->guid), "%s", guid_show(subnet->nodes[node].guid).text);
    }
    name_switches(topology, map, first);
    free(tiers);
}

static int switch_at(const struct subnet_map *map, int port)
{
    return port == NO_SUBNET_PORT ? NO_SWITCH : map->switch_of[map->subnet->ports[port].node];
}

static void add_cables(struct topology *topology, struct subnet_map *map)
{
    const struct subnet *subnet = map->subnet;
    for (int port = 0; port < (int)subnet->port_count; port++) {
        int peer = subnet->ports[port].peer;
        if (peer <= port || switch_at(map, port) == NO_SWITCH || switch_at(map, peer) == NO_SWITCH)
            continue;
        map->link_of[port] = (int)topology_link_count(topology);
        map->link_of[peer] = link_opposite(map->link_of[port]);
        *APPEND(topology->cables, topology->cable_count) = (struct cable){
            .became = NO_LINK,
            .switches = {switch_at(map, port), switch_at(map, peer)},
            .ends = {subnet_map_end(topology, map, port), subnet_map_end(topology, map, peer)},
            .map = map,
            .ports = {port, peer}};
    }
    int *next = map->switch_links = xcalloc(subnet->port_count, sizeof(int));
    for (int port = 0; port < (int)subnet->port_count; port++) {
        if (map->link_of[port] == NO_LINK)
            continue;
        struct fabric_switch *own = &topology->switches[switch_at(map, port)];
        own->links = own->link_count++ ? own->links : next;
        *next = map->link_of[port];
        own->uplinks += topology->switches[topology_link_to(topology, *next++)].tier > own->tier;
    }
}

/* A GUID that several ports have is of no known port. */
static void join_endpoints(struct topology *topology, struct subnet_map *map)
{
    const struct subnet *subnet = map->subnet;
    struct key_index guids = {.key_size = sizeof(uint64_t)};
    int *owners = xcalloc(subnet->port_count, sizeof(int));
    for (int port = 0; port < (int)subnet->port_count; port++) {
        if (!subnet->ports[port].guid || switch_at(map, port) != NO_SWITCH)
            continue;
        size_t known = guids.count,
               number = (size_t)key_index_add(&guids, &subnet->ports[port].guid);
        owners[number] = number == known ? port : SEVERAL_PORTS;
    }
    for (size_t index = 0; index < topology->endpoint_count; index++) {
        const struct port *own = topology->endpoints[index].port;
        int number = own ? key_index_find(&guids, &(uint64_t){port_guid(own)}) : -1;
        if (number < 0 || owners[number] == SEVERAL_PORTS || topology->places[index].map)
            continue;
        int port = owners[number], leaf = switch_at(map, subnet->ports[port].peer);
        topology->places[index] = (struct subnet_place){map, port};
        if (map->endpoint_of[port] == NO_ENDPOINT)
            map->endpoint_of[port] = (int)index;
        topology->leaves[index] = leaf;
        if (leaf != NO_SWITCH)
            topology->switches[leaf].ports++;
    }
    free(owners);
    key_index_clear(&guids);
}

struct subnet_map *topology_add_subnet(struct topology *topology, const struct subnet *subnet)
{
    struct subnet_map *map = xcalloc(1, sizeof(*map));
    *map = (struct subnet_map){subnet, .switch_of = new_numbers(subnet->node_count),
                               .link_of = new_numbers(subnet->port_count),
                               .endpoint_of = new_numbers(subnet->port_count)};
    *APPEND(topology->maps, topology->map_count) = map;
    add_switches(topology, map);
    add_cables(topology, map);
    join_endpoints(topology, map);
    topology->version++;
    return map;
}

void topology_subnets_clear(struct topology *topology)
{
    for (size_t i = 0; i < topology->map_count; i++) {
        struct subnet_map *map = topology->maps[i];
        free(map->switch_of);
        free(map->link_of);
        free(map->endpoint_of);
        free(map->switch_links);
        free(map);
    }
    free((void *)topology->maps);
}

struct link_end subnet_map_end(const struct topology *topology, const struct subnet_map *map,
                               int port)
{
    const struct subnet_port *own = &map->subnet->ports[port];
    const struct subnet_node *node = subnet_node_of(map->subnet, port);
    int number = switch_at(map, port);
    struct link_end end = {0};
    snprintf(end.guid, sizeof(end.guid), "%s",
             guid_show(number == NO_SWITCH && own->guid ? own->guid : node->guid).text);
    snprintf(end.name, sizeof(end.name), "%.63s",
             number == NO_SWITCH ? node->description : topology->switches[number].name);
    snprintf(end.port, sizeof(end.port), "%d", own->number);
    if (map->endpoint_of[port] != NO_ENDPOINT) {
        const struct endpoint *endpoint = &topology->endpoints[map->endpoint_of[port]];
        snprintf(end.name, sizeof(end.name), "%s", endpoint->host->name);
        snprintf(end.port, sizeof(end.port), "%.35s:%d", endpoint->port->device,
                 endpoint->port->number);
    }
    return end;
}

static struct fabric_path path_between_leaves(enum path_state state, int leaf)
{
    struct fabric_path path = fabric_path_blank(state);
    path.switches[0] = leaf;
    return path;
}

/* A route that ends nowhere, or that goes round in a circle, vanishes at its last switch. */
struct fabric_path topology_subnets_path(const struct topology *topology, size_t from, size_t to)
{
    const struct subnet_map *map = topology->places[from].map;
    const struct subnet *subnet = map->subnet;
    int leaf = topology->leaves[from], goal = topology->places[to].port;
    struct fabric_path path = path_between_leaves(PATH_KNOWN, leaf);
    if (leaf == topology->leaves[to])
        return path;
    if (!map->tables || leaf == NO_SWITCH)
        return path_between_leaves(PATH_UNKNOWN, leaf);
    for (int node = subnet->ports[subnet->ports[topology->places[from].port].peer].node;;) {
        if (path.switches[path.link_count] == topology->leaves[to])
            return path;
        if (map->tables->of[node].is_adaptive)
            return path_between_leaves(PATH_UNSTEADY, leaf);
        if (!map->tables->of[node].size)
            return path_between_leaves(PATH_UNKNOWN, leaf);
        int port = subnet_tables_route(map->tables, subnet, node, subnet->ports[goal].lid);
        if (port == NO_SUBNET_PORT || map->link_of[port] == NO_LINK ||
            path.link_count == MOST_PATH_LINKS) {
            path.state = PATH_PARTIAL;
            path.vanishes_after = path.link_count;
            return path;
        }
        node = subnet->ports[subnet->ports[port].peer].node;
        path.links[path.link_count++] = map->link_of[port];
        path.switches[path.link_count] = map->switch_of[node];
    }
}
