/* The switches of a world file, how they route, and the cables. */
#include <sys/param.h>

#include "sim/addressing.h"
#include "sim/world_file.h"

enum {
    MOST_PARALLEL_CABLES = 64,
    MOST_ANSWERS = 1000000 /* a second, or in a burst */
};

void sim_read_switches(struct input_errors *errors, const struct member *member,
                       struct sim_world *world)
{
    if (!member->key) {
        struct sim_node *only = sim_world_add_switch(world, "switch");
        for (size_t i = 0; i < only->index; i++)
            sim_world_add_link(world, world->nodes[i], only, world->nodes[i]->port->rate);
        return;
    }
    struct host_list names = {0};
    sim_read_names(errors, member, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (sim_world_find_host(world, names.names[i]))
            input_errors_add(errors, member->value->position, "'%s' is a host too", names.names[i]);
        sim_world_add_switch(world, names.names[i]);
    }
    host_list_clear(&names);
}

enum {
    SWITCH,
    ROUTES,
    ANSWERS,
    BALANCES,
    LLDP,
    ICMP_RATE,
    ICMP_BURST,
    SOURCE_RATE,
    SOURCE_BURST,
    ROUTER_KEYS
};

static void read_limit(struct input_errors *errors, const struct member *rate,
                       const struct member *burst, struct sim_limit *limit)
{
    limit->per_second = sim_read_bounded(errors, rate, 1, MOST_ANSWERS, limit->per_second);
    limit->burst = sim_read_bounded(errors, burst, 1, MOST_ANSWERS, limit->burst);
}

static void read_router(struct input_errors *errors, const struct member *keys,
                        struct sim_router *router)
{
    static const char *const answers[] = {[SIM_FROM_INBOUND] = "inbound",
                                          [SIM_FROM_OUTBOUND] = "outbound",
                                          [SIM_FROM_OUTBOUND_BY_FLOW] = "outbound-by-flow",
                                          [SIM_FROM_LOOPBACK] = "loopback",
                                          [SIM_NEVER_ANSWERS] = "never"};
    static const char *const balances[] = {[SIM_BY_PORTS] = "ports",
                                           [SIM_BY_ADDRESSES] = "addresses",
                                           [SIM_BY_QUEUE_PAIRS] = "queue-pairs",
                                           [SIM_BY_PACKETS] = "packets"};
    router->routes = sim_read_value(errors, &keys[ROUTES], SIM_FLAG, router->routes);
    router->lldp = sim_read_value(errors, &keys[LLDP], SIM_FLAG, router->lldp);
    router->answers =
        sim_read_choice(errors, &keys[ANSWERS], answers, LENGTH(answers), (int)router->answers);
    router->balance =
        sim_read_choice(errors, &keys[BALANCES], balances, LENGTH(balances), (int)router->balance);
    read_limit(errors, &keys[ICMP_RATE], &keys[ICMP_BURST], &router->limit);
    read_limit(errors, &keys[SOURCE_RATE], &keys[SOURCE_BURST], &router->source_limit);
}

void sim_read_routers(struct input_errors *errors, const struct node *item, struct sim_world *world)
{
    static const char *const names[ROUTER_KEYS] = {
        "switch",    "routes",     "answers",          "balances",         "lldp",
        "icmp_rate", "icmp_burst", "icmp_source_rate", "icmp_source_burst"};
    struct member keys[ROUTER_KEYS];
    if (!members_read(errors, item, "a router", names, ROUTER_KEYS, keys) ||
        !sim_require(errors, item, "a router", &keys[SWITCH], "switch"))
        return;
    bool *chosen = sim_read_parts(errors, &keys[SWITCH], world, SIM_SWITCHES);
    for (size_t i = 0; i < world->node_count; i++)
        if (chosen[i])
            read_router(errors, keys, &world->nodes[i]->router);
    free(chosen);
}

static int64_t fastest_port(const struct sim_world *world)
{
    int64_t rate = 0;
    for (size_t i = 0; i < world->node_count; i++)
        if (world->nodes[i]->port)
            rate = MAX(rate, world->nodes[i]->port->rate);
    return rate;
}

struct cables {
    struct position position;
    int64_t count, rate;
    enum sim_numbering numbering;
    bool lag;
};

static void join_switches(const struct cables *cables, struct sim_world *world,
                          struct sim_node *from, struct sim_node *to)
{
    const struct sim_link *first = NULL;
    for (int64_t i = 0; i < cables->count; i++) {
        struct sim_link *link = sim_world_add_link(world, from, to, cables->rate);
        if (first && cables->lag) {
            link->hops[0].address = first->hops[0].address;
            link->hops[1].address = first->hops[1].address;
        } else {
            sim_number_link(world, link, cables->numbering);
            first = link;
        }
    }
}

static void join(struct input_errors *errors, const struct cables *cables, struct sim_world *world,
                 struct sim_node *from, struct sim_node *to)
{
    if (to->port || from == to)
        input_errors_add(errors, cables->position,
                         "a cable leads from a port or a switch to another switch");
    else if (!from->port)
        join_switches(cables, world, from, to);
    else if (from->exit_count || cables->count > 1)
        input_errors_add(errors, cables->position, "%s takes one cable", from->name);
    else
        sim_world_add_link(world, from, to, MIN(from->port->rate, cables->rate));
}

void sim_read_cables(struct input_errors *errors, const struct node *item, struct sim_world *world)
{
    enum {
        FROM,
        TO,
        COUNT,
        RATE,
        ADDRESSES,
        LAG,
        KEYS
    };
    static const char *const names[KEYS] = {"from", "to", "count", "rate", "addresses", "lag"};
    static const char *const numberings[] = {[SIM_PREFIX_31] = "/31",
                                             [SIM_PREFIX_30] = "/30",
                                             [SIM_UNRELATED] = "unrelated",
                                             [SIM_UNNUMBERED] = "none"};
    struct member keys[KEYS];
    if (!members_read(errors, item, "a cable", names, KEYS, keys) ||
        !sim_require(errors, item, "a cable", &keys[FROM], "from") ||
        !sim_require(errors, item, "a cable", &keys[TO], "to"))
        return;
    struct cables cables = {
        item->position,
        sim_read_bounded(errors, &keys[COUNT], 1, MOST_PARALLEL_CABLES, 1),
        sim_read_value(errors, &keys[RATE], SIM_RATE, fastest_port(world)),
        sim_read_choice(errors, &keys[ADDRESSES], numberings, LENGTH(numberings), SIM_PREFIX_31),
        sim_read_value(errors, &keys[LAG], SIM_FLAG, false),
    };
    bool *from = sim_read_parts(errors, &keys[FROM], world, SIM_ANY_NODE),
         *to = sim_read_parts(errors, &keys[TO], world, SIM_ANY_NODE);
    for (size_t i = 0; i < world->node_count; i++)
        for (size_t k = 0; from[i] && k < world->node_count; k++)
            if (to[k])
                join(errors, &cables, world, world->nodes[i], world->nodes[k]);
    free(from);
    free(to);
}

void sim_read_table(struct input_errors *errors, const struct node *item, struct sim_world *world)
{
    static const char *const names[] = {"switch", "exits"};
    struct member keys[LENGTH(names)];
    if (!members_read(errors, item, "a table", names, LENGTH(names), keys) ||
        !sim_require(errors, item, "a table", &keys[0], "switch"))
        return;
    bool *chosen = sim_read_parts(errors, &keys[0], world, SIM_SWITCHES);
    size_t ports = world->node_count - world->switch_count;
    bool is_whole = sim_read_length(errors, &keys[1]) == ports;
    if (!is_whole)
        input_errors_add(errors, item->position, "a table needs an exit for each of the %zu ports",
                         ports);
    for (size_t i = 0; i < world->node_count && is_whole; i++) {
        struct sim_node *node = world->nodes[i];
        if (!chosen[i] || node->table)
            continue;
        node->table = xcalloc(ports, sizeof(int));
        for (size_t port = 0; port < ports; port++)
            node->table[port] = (int)sim_read_bounded(
                errors, &(struct member){keys[1].key, keys[1].value->items[port], item}, 1,
                (int64_t)node->exit_count, 1);
    }
    free(chosen);
}
