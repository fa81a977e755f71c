#include "sim/world_file.h"

enum {
    LARGEST_WORLD = 8 /* MiB */
};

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
        ROUTERS,
        CABLES,
        FAULTS,
        TABLES,
        SUBNET_SOCKET,
        KEYS
    };
    static const char *const names[KEYS] = {"seed",   "jitter", "hosts",  "switches",     "routers",
                                            "cables", "faults", "tables", "subnet_socket"};
    struct member keys[KEYS];
    if (!members_read(errors, root, "a world", names, KEYS, keys) ||
        !sim_require(errors, root, "a world", &keys[HOSTS], "hosts"))
        return;
    world->seed = sim_read_value(errors, &keys[SEED], SIM_NUMBER, 0);
    world->jitter = sim_read_value(errors, &keys[JITTER], SIM_SHARE, 0);
    read_list(errors, &keys[HOSTS], sim_read_hosts, world);
    sim_read_switches(errors, &keys[SWITCHES], world);
    read_list(errors, &keys[ROUTERS], sim_read_routers, world);
    read_list(errors, &keys[CABLES], sim_read_cables, world);
    read_list(errors, &keys[TABLES], sim_read_table, world);
    if (keys[SUBNET_SOCKET].key)
        world->subnet_socket = xstrdup(keys[SUBNET_SOCKET].value->text);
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
