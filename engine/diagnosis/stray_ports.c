#include "diagnosis/stray_ports.h"

#include <string.h>
#include <sys/param.h>

#include "base/key_index.h"

enum {
    /* A rail is a guest on a leaf where another has this many times its ports. */
    GUEST_FACTOR = 3,
    /* There is no pattern if more than one port in so many breaks it. */
    MOST_STRAY_SHARE = 8,
    MOST_RAILS = 64
};

struct railed_port {
    size_t subnet;
    int port, leaf, host, rail;
};

struct names {
    char host[68], rail[DEVICE_NAME_SIZE];
};

struct census {
    struct railed_port *ports;
    size_t count;
    struct key_index hosts, rails;
    int (*on_leaf)[MOST_RAILS]; /* by switch and rail */
};

/* A port of the topology's hosts is on the rail of its slot. For any other, only its description
 * tells: "gpu01 mlx5_3". That decides no port's name, only whether it is like the rest. */
static bool find_names(const struct topology *topology, const struct subnet_map *map, int port,
                       struct names *names)
{
    const struct subnet_node *node = subnet_node_of(map->subnet, port);
    const char *host = *node->host ? node->host : node->description, *space = strchr(host, ' ');
    const char *device = *node->host ? node->device : space ? space + 1 : " ";
    int index = map->endpoint_of[port];
    if (index != NO_ENDPOINT && *topology->endpoints[index].port->usual_device)
        device = topology->endpoints[index].port->usual_device;
    *names = (struct names){"", ""};
    snprintf(names->host, sizeof(names->host), "%.*s", (int)strcspn(host, " "), host);
    snprintf(names->rail, sizeof(names->rail), "%.48s:%d", device, map->subnet->ports[port].number);
    return subnet_node_is_host(node) && !strchr(device, ' ') &&
           (*node->host || map->has_own_name[map->subnet->ports[port].node]);
}

static void list_ports(const struct topology *topology, struct census *census)
{
    for (size_t i = 0; i < topology->map_count; i++) {
        const struct subnet_map *map = topology->maps[i];
        for (int port = 0; port < (int)map->subnet->port_count; port++) {
            int leaf = subnet_map_switch(map, map->subnet->ports[port].peer);
            struct names names;
            if (leaf == NO_SWITCH || !find_names(topology, map, port, &names))
                continue;
            int rail = key_index_add(&census->rails, names.rail);
            if (rail < MOST_RAILS)
                *APPEND(census->ports, census->count) = (struct railed_port){
                    i, port, leaf, key_index_add(&census->hosts, names.host), rail};
        }
    }
}

/* Storage and login hosts have other adapters, and go where there is room. So only the hosts count
 * that have the commonest set of two rails or more. */
static void keep_usual_hosts(struct census *census)
{
    uint64_t *sets = xcalloc(census->hosts.count, sizeof(*sets)), usual = 0;
    int *uses = xcalloc(census->hosts.count, sizeof(int)), most = 0;
    struct key_index known = {.key_size = sizeof(*sets)};
    for (size_t i = 0; i < census->count; i++)
        sets[census->ports[i].host] |= UINT64_C(1) << census->ports[i].rail;
    for (size_t host = 0; host < census->hosts.count; host++) {
        int count = ++uses[key_index_add(&known, &sets[host])];
        if (count > most && sets[host] & (sets[host] - 1)) {
            most = count;
            usual = sets[host];
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < census->count; i++)
        if (sets[census->ports[i].host] == usual)
            census->ports[kept++] = census->ports[i];
    census->count = kept;
    key_index_clear(&known);
    free(uses);
    free(sets);
}

static int main_rail(const struct census *census, int leaf)
{
    int best = 0;
    for (int rail = 1; rail < MOST_RAILS; rail++)
        best = census->on_leaf[leaf][rail] > census->on_leaf[leaf][best] ? rail : best;
    return best;
}

static bool is_guest(const struct census *census, int leaf, int rail)
{
    return GUEST_FACTOR * census->on_leaf[leaf][rail] <=
           census->on_leaf[leaf][main_rail(census, leaf)];
}

/* Few ports are guests, and the leaf of a port serves half of the rails at most. */
static bool has_pattern(const struct census *census)
{
    size_t strays = 0, served = 0;
    uint64_t rails = 0;
    for (size_t i = 0; i < census->count; i++) {
        const struct railed_port *each = &census->ports[i];
        rails |= UINT64_C(1) << each->rail;
        strays += is_guest(census, each->leaf, each->rail);
        for (int rail = 0; rail < (int)MIN(census->rails.count, MOST_RAILS); rail++)
            served += !is_guest(census, each->leaf, rail);
    }
    return strays <= MAX(census->count / MOST_STRAY_SHARE, 2) &&
           2 * served <= census->count * (size_t)__builtin_popcountll(rails);
}

void stray_ports_find(struct subnet_report report, bool *const *are_planned)
{
    const struct topology *topology = report.topology;
    struct census census = {.hosts = {.key_size = sizeof(((struct names *)0)->host)},
                            .rails = {.key_size = sizeof(((struct names *)0)->rail)},
                            .on_leaf = xcalloc(topology->switch_count, sizeof(*census.on_leaf))};
    list_ports(topology, &census);
    keep_usual_hosts(&census);
    for (size_t i = 0; i < census.count; i++)
        census.on_leaf[census.ports[i].leaf][census.ports[i].rail]++;
    for (size_t i = 0, count = has_pattern(&census) ? census.count : 0; i < count; i++) {
        const struct railed_port *each = &census.ports[i];
        int rail = main_rail(&census, each->leaf);
        if (!is_guest(&census, each->leaf, each->rail) ||
            (are_planned && are_planned[each->subnet][each->port]))
            continue;
        struct error finding;
        error_set(
            &finding, CAUSE_MISCABLED,
            "it hangs on another rail's leaf: that has %d ports that are %s, and %d that %s %s",
            census.on_leaf[each->leaf][rail], (const char *)key_index_key(&census.rails, rail),
            census.on_leaf[each->leaf][each->rail],
            census.on_leaf[each->leaf][each->rail] == 1 ? "is" : "are",
            (const char *)key_index_key(&census.rails, each->rail));
        error_advise(&finding, "See whether two of that host's cables are swapped. If it is meant, "
                               "give --cabling a plan that has this port.");
        report.map = topology->maps[each->subnet];
        subnet_report_cable(&report, each->port, "stray", &finding);
    }
    free(census.on_leaf);
    free(census.ports);
    key_index_clear(&census.hosts);
    key_index_clear(&census.rails);
}
