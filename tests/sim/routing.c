#include "sim/routing.h"

#include <string.h>

#include "sim/random.h"

enum {
    TOO_FAR = UINT8_MAX
};

/* A search by breadth over the switches, since a host forwards nothing. */
static const uint8_t *distances_to(const struct sim_world *world, struct sim_node *last)
{
    if (last->distances)
        return last->distances;
    uint8_t *distances = memset(xcalloc(world->node_count, 1), TOO_FAR, world->node_count);
    size_t *queue = xcalloc(world->node_count, sizeof(*queue)), count = 0;
    distances[last->index] = 0;
    queue[count++] = last->index;
    for (size_t next = 0; next < count; next++) {
        const struct sim_node *node = world->nodes[queue[next]];
        /* The two ports' own cables are hops too. */
        for (size_t i = 0; i < node->exit_count && distances[node->index] < SIM_MOST_HOPS - 2;
             i++) {
            const struct sim_node *neighbour = node->exits[i]->to;
            if (!neighbour->port && distances[neighbour->index] == TOO_FAR) {
                distances[neighbour->index] = distances[node->index] + 1;
                queue[count++] = neighbour->index;
            }
        }
    }
    free(queue);
    return last->distances = distances;
}

/* Rendezvous hashing: of the exits that lead nearer, the one with the highest hash. */
static struct sim_hop *choose_exit(const struct sim_node *node, const uint8_t *distances,
                                   uint64_t flow)
{
    struct sim_hop *chosen = node->exits[0];
    uint64_t highest = 0;
    for (size_t i = 0; i < node->exit_count; i++) {
        struct sim_hop *exit = node->exits[i];
        if (distances[exit->to->index] >= distances[node->index])
            continue;
        uint64_t hash = sim_hash(flow, exit->link->index);
        if (hash >= highest) {
            highest = hash;
            chosen = exit;
        }
    }
    return chosen;
}

struct sim_path sim_route(const struct sim_world *world, struct sim_port *source,
                          struct sim_port *destination, uint64_t label)
{
    struct sim_path path = {source, destination, .found = source == destination};
    if (path.found || !source->node->exit_count || !destination->node->exit_count)
        return path;
    struct sim_hop *up = source->node->exits[0];
    struct sim_link *down = destination->node->exits[0]->link;
    struct sim_node *last = destination->node->exits[0]->to;
    const uint8_t *distances = distances_to(world, last);
    if (distances[up->to->index] == TOO_FAR)
        return path;

    uint64_t flow = sim_hash(sim_hash(source->node->index, destination->node->index), label);
    path.hops[path.hop_count++] = up;
    for (struct sim_node *node = up->to; node != last; node = path.hops[path.hop_count++]->to)
        path.hops[path.hop_count] = choose_exit(node, distances, flow);
    path.hops[path.hop_count++] = &down->hops[down->hops[1].from == last];
    path.found = true;
    return path;
}
