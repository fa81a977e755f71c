#include "sim/world.h"

#include <string.h>

#include "sim/addressing.h"
#include "sim/fault.h"

struct sim_host *sim_world_add_host(struct sim_world *world, const char *name)
{
    struct sim_host *host = xcalloc(1, sizeof(*host));
    *host = (struct sim_host){.name = xstrdup(name), .index = world->host_count};
    *APPEND(world->hosts, world->host_count) = host;
    return host;
}

static struct sim_node *add_node(struct sim_world *world, char *name)
{
    struct sim_node *node = xcalloc(1, sizeof(*node));
    *node = (struct sim_node){.name = name, .index = world->node_count};
    *APPEND(world->nodes, world->node_count) = node;
    return node;
}

static int rail_of(struct sim_world *world, const char *device)
{
    size_t rail = 0;
    while (rail < world->rail_count && strcmp(world->rails[rail], device) != 0)
        rail++;
    if (rail == world->rail_count)
        *APPEND(world->rails, world->rail_count) = xstrdup(device);
    return (int)rail;
}

struct sim_port *sim_world_add_port(struct sim_world *world, struct sim_host *host,
                                    const char *device)
{
    struct sim_port *port = xcalloc(1, sizeof(*port));
    port->node = add_node(world, xasprintf("%s:%s", host->name, device));
    port->node->port = port;
    port->host = host;
    port->rail = rail_of(world, device);
    snprintf(port->device, sizeof(port->device), "%s", device);
    *APPEND(host->ports, host->port_count) = port;
    return port;
}

struct sim_node *sim_world_add_switch(struct sim_world *world, const char *name)
{
    struct sim_node *node = add_node(world, xstrdup(name));
    /* The limits are Linux's: icmp_msgs_per_sec, icmp_msgs_burst and icmp_ratelimit. */
    node->router = (struct sim_router){.routes = true,
                                       .loopback = sim_loopback_address(world->switch_count++),
                                       .limit = {1000, 50},
                                       .source_limit = {1, 6}};
    return node;
}

struct sim_link *sim_world_add_link(struct sim_world *world, struct sim_node *from,
                                    struct sim_node *to, int64_t rate)
{
    int number = 1;
    for (size_t i = 0; i < from->exit_count; i++)
        number += from->exits[i]->to == to;
    struct sim_link *link = xcalloc(1, sizeof(*link));
    *link = (struct sim_link){
        .name = number == 1 ? xasprintf("%s-%s", from->name, to->name)
                            : xasprintf("%s-%s.%d", from->name, to->name, number),
        .index = world->link_count,
        .hops = {{link, from, to, {.rate = (double)rate}, .number = from->exit_count + 1},
                 {link, to, from, {.rate = (double)rate}, .number = to->exit_count + 1}},
    };
    *APPEND(from->exits, from->exit_count) = &link->hops[0];
    *APPEND(to->exits, to->exit_count) = &link->hops[1];
    *APPEND(world->links, world->link_count) = link;
    return link;
}

struct sim_hop *sim_hop_back(struct sim_hop *hop)
{
    return &hop->link->hops[hop == hop->link->hops];
}

static void free_host(struct sim_host *host)
{
    for (size_t i = 0; i < host->port_count; i++) {
        cJSON_Delete(host->ports[i]->facts);
        free(host->ports[i]);
    }
    for (size_t i = 0; i < host->bus_count; i++)
        free(host->buses[i]);
    free(host->ports);
    free(host->buses);
    free(host->name);
    free(host);
}

void sim_world_clear(struct sim_world *world)
{
    for (size_t i = 0; i < world->host_count; i++)
        free_host(world->hosts[i]);
    for (size_t i = 0; i < world->node_count; i++) {
        free(world->nodes[i]->name);
        free(world->nodes[i]->exits);
        free(world->nodes[i]->distances);
        free(world->nodes[i]->table);
        free(world->nodes[i]->router.sources_full_at);
        free(world->nodes[i]);
    }
    for (size_t i = 0; i < world->link_count; i++) {
        free(world->links[i]->name);
        free(world->links[i]);
    }
    for (size_t i = 0; i < world->fault_count; i++)
        sim_fault_free(world->faults[i]);
    for (size_t i = 0; i < world->rail_count; i++)
        free(world->rails[i]);
    free(world->hosts);
    free(world->nodes);
    free(world->links);
    free(world->faults);
    free(world->rails);
    free(world->subnet_socket);
    *world = (struct sim_world){0};
}

struct sim_host *sim_world_find_host(const struct sim_world *world, const char *name)
{
    for (size_t i = 0; i < world->host_count; i++)
        if (strcmp(world->hosts[i]->name, name) == 0)
            return world->hosts[i];
    return NULL;
}

struct sim_port *sim_host_find_port(const struct sim_host *host, const char *device)
{
    for (size_t i = 0; i < host->port_count; i++)
        if (strcmp(host->ports[i]->device, device) == 0)
            return host->ports[i];
    return NULL;
}
