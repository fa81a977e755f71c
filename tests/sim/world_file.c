#include "sim/world_file.h"

#include <string.h>
#include <sys/param.h>

enum {
    LARGEST_WORLD = 8, /* MiB */
    MOST_PARALLEL_CABLES = 64
};

static void read_switches(struct input_errors *errors, const struct member *member,
                          struct sim_world *world)
{
    struct host_list names = {0};
    sim_read_names(errors, member, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (sim_world_find_host(world, names.names[i]))
            input_errors_add(errors, member->value->position, "'%s' is a host too", names.names[i]);
        sim_world_add_switch(world, names.names[i]);
    }
    host_list_clear(&names);
}

static void cable_all_to_one_switch(struct sim_world *world)
{
    struct sim_node *only = sim_world_add_switch(world, "switch");
    for (size_t i = 0; i < only->index; i++)
        sim_world_add_link(world, world->nodes[i], only, world->nodes[i]->port->rate);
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
};

static void join(struct input_errors *errors, const struct cables *cables, struct sim_world *world,
                 struct sim_node *from, struct sim_node *to)
{
    if (to->port || from == to)
        input_errors_add(errors, cables->position,
                         "a cable leads from a port or a switch to another switch");
    else if (from->port && (from->exit_count || cables->count > 1))
        input_errors_add(errors, cables->position, "%s takes one cable", from->name);
    else
        for (int64_t i = 0; i < cables->count; i++)
            sim_world_add_link(world, from, to,
                               from->port ? MIN(from->port->rate, cables->rate) : cables->rate);
}

static void read_cables(struct input_errors *errors, const struct node *item,
                        struct sim_world *world)
{
    enum {
        FROM,
        TO,
        COUNT,
        RATE,
        KEYS
    };
    static const char *const names[KEYS] = {"from", "to", "count", "rate"};
    struct member keys[KEYS];
    if (!members_read(errors, item, "a cable", names, KEYS, keys) ||
        !sim_require(errors, item, "a cable", &keys[FROM], "from") ||
        !sim_require(errors, item, "a cable", &keys[TO], "to"))
        return;
    struct cables cables = {item->position,
                            sim_read_bounded(errors, &keys[COUNT], 1, MOST_PARALLEL_CABLES, 1),
                            sim_read_value(errors, &keys[RATE], SIM_RATE, fastest_port(world))};
    bool *from = sim_read_parts(errors, &keys[FROM], world, SIM_ANY_NODE),
         *to = sim_read_parts(errors, &keys[TO], world, SIM_ANY_NODE);
    for (size_t i = 0; i < world->node_count; i++)
        for (size_t k = 0; from[i] && k < world->node_count; k++)
            if (to[k])
                join(errors, &cables, world, world->nodes[i], world->nodes[k]);
    free(from);
    free(to);
}

static void read_list(struct input_errors *errors, const struct member *member,
                      void (*read_item)(struct input_errors *, const struct node *,
                                        struct sim_world *),
                      struct sim_world *world)
{
    for (size_t i = 0, count = sim_read_length(errors, member); i < count; i++)
        read_item(errors, member->value->items[i], world);
}

static void read_root(struct input_errors *errors, const struct node *root, struct sim_world *world)
{
    enum {
        SEED,
        JITTER,
        HOSTS,
        SWITCHES,
        CABLES,
        FAULTS,
        KEYS
    };
    static const char *const names[KEYS] = {"seed",     "jitter", "hosts",
                                            "switches", "cables", "faults"};
    struct member keys[KEYS];
    if (!members_read(errors, root, "a world", names, KEYS, keys) ||
        !sim_require(errors, root, "a world", &keys[HOSTS], "hosts"))
        return;
    world->seed = sim_read_value(errors, &keys[SEED], SIM_NUMBER, 0);
    world->jitter = sim_read_value(errors, &keys[JITTER], SIM_SHARE, 0);
    read_list(errors, &keys[HOSTS], sim_read_hosts, world);
    if (keys[SWITCHES].key)
        read_switches(errors, &keys[SWITCHES], world);
    else
        cable_all_to_one_switch(world);
    read_list(errors, &keys[CABLES], read_cables, world);
    read_list(errors, &keys[FAULTS], sim_read_fault, world);
}

bool sim_world_read(struct sim_world *world, const char *path)
{
    struct input_errors errors = {0};
    struct tree tree;
    const struct node *root = tree_read_file(&tree, path, LARGEST_WORLD, &errors);
    if (root)
        read_root(&errors, root, world);
    if (!errors.count && !world->host_count)
        input_errors_add(&errors, (struct position){0}, "the world has no host");
    bool clean = errors.count == 0;
    input_errors_print(&errors, path, stderr);
    input_errors_clear(&errors);
    tree_clear(&tree);
    return clean;
}
