#include "sim/routing.h"

#include <string.h>

#include "sim/clock.h"
#include "sim/fault.h"
#include "sim/random.h"

enum {
    TOO_FAR = UINT8_MAX
};

static bool is_in_routes(const struct sim_world *world, const struct sim_link *link)
{
    for (size_t i = 0; i < world->fault_count; i++) {
        struct sim_fault *fault = world->faults[i];
        if (fault->kind == SIM_UNROUTED && fault->links[link->index] &&
            sim_fault_is_active(fault, sim_now())) {
            fault->struck = true;
            return false;
        }
    }
    return true;
}

/* A search by breadth over the switches, since a host forwards nothing. */
static const uint8_t *distances_to(const struct sim_world *world, struct sim_node *last)
{
    if (last->distances && sim_now() < last->distances_expire)
        return last->distances;
    free(last->distances);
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
            if (!neighbour->port && distances[neighbour->index] == TOO_FAR &&
                is_in_routes(world, node->exits[i]->link)) {
                distances[neighbour->index] = distances[node->index] + 1;
                queue[count++] = neighbour->index;
            }
        }
    }
    free(queue);
    last->distances_expire = sim_next_change(world, sim_now());
    return last->distances = distances;
}

/* The last hop of every path to the port. */
static struct sim_hop *hop_to(const struct sim_port *port)
{
    return sim_hop_back(port->node->exits[0]);
}

static bool leads_nearer(const struct sim_world *world, const struct sim_hop *exit,
                         const uint8_t *distances)
{
    return distances[exit->to->index] < distances[exit->from->index] &&
           is_in_routes(world, exit->link);
}

static uint64_t hash_at(const struct sim_world *world, const struct sim_node *node,
                        const struct sim_path *path)
{
    enum sim_balance balance = node->router.balance;
    uint64_t hash = sim_hash(sim_hash((uint64_t)world->seed, path->hops[0]->from->index),
                             path->destination->node->index);
    if (balance != SIM_BY_ADDRESSES)
        hash = sim_hash(hash, path->header.source_port);
    if (balance == SIM_BY_QUEUE_PAIRS || balance == SIM_BY_PACKETS)
        hash = sim_hash(hash, path->header.queue_pair);
    if (balance == SIM_BY_PACKETS)
        hash = sim_hash(hash, path->header.packet);
    return sim_hash(hash, node->index);
}

/* Rendezvous hashing: of the exits that lead nearer, the one with the highest hash. `choices` gets
 * their number. */
static struct sim_hop *choose_exit(const struct sim_world *world, const struct sim_node *node,
                                   const struct sim_path *path, size_t *choices)
{
    const uint8_t *distances = distances_to(world, hop_to(path->destination)->from);
    struct sim_hop *chosen = node->exits[0];
    uint64_t flow = hash_at(world, node, path), highest = 0;
    *choices = node->table != NULL;
    if (node->table)
        return node->exits[node->table[path->destination->node->index] - 1];
    for (size_t i = 0; i < node->exit_count; i++) {
        if (!leads_nearer(world, node->exits[i], distances))
            continue;
        ++*choices;
        uint64_t hash = sim_random_next(&(struct sim_random){flow ^ i});
        if (hash >= highest) {
            highest = hash;
            chosen = node->exits[i];
        }
    }
    return chosen;
}

/* Adds the hops from a switch on. */
static void lead_on(const struct sim_world *world, struct sim_node *node, struct sim_path *path)
{
    struct sim_hop *down = hop_to(path->destination);
    if (distances_to(world, down->from)[node->index] == TOO_FAR) {
        path->hop_count = 0;
        return;
    }
    for (size_t choices; node != down->from; node = path->hops[path->hop_count++]->to) {
        path->hops[path->hop_count] = choose_exit(world, node, path, &choices);
        path->sprayed |= choices > 1 && node->router.balance == SIM_BY_PACKETS;
    }
    path->hops[path->hop_count++] = down;
    path->found = true;
}

struct sim_path sim_route(const struct sim_world *world, struct sim_port *source,
                          struct sim_port *destination, struct sim_header header)
{
    struct sim_path path = {source, destination, .found = source == destination, .header = header,
                            .share = 1};
    if (path.found || !source->node->exit_count || !destination->node->exit_count)
        return path;
    path.hops[path.hop_count++] = source->node->exits[0];
    lead_on(world, path.hops[0]->to, &path);
    return path;
}

struct sim_path sim_route_from(const struct sim_world *world, struct sim_node *source,
                               struct sim_port *destination, struct sim_header header)
{
    /* The hash takes the sender from the first hop, before that is chosen. */
    struct sim_path path = {destination, destination, .hops = {source->exits[0]}, .header = header,
                            .share = 1};
    lead_on(world, source, &path);
    return path;
}

void sim_count_flow(const struct sim_path *path)
{
    for (int i = 0; i < path->hop_count; i++)
        path->hops[i]->flows++;
}

void sim_count_bytes(const struct sim_world *world, const struct sim_path *path, double bytes)
{
    size_t count;
    struct sim_path *ways = sim_ways(world, path, &count);
    for (const struct sim_path *way = ways; way < ways + count; way++)
        for (int i = 0; i < way->hop_count; i++)
            way->hops[i]->bytes += way->share * bytes;
    free(ways);
}

/* Takes one way a hop further. Where a switch sprays, that adds a way for each other exit. */
static void extend(const struct sim_world *world, struct sim_path **ways, size_t *count,
                   size_t index)
{
    struct sim_path way = (*ways)[index];
    struct sim_node *node = way.hops[way.hop_count - 1]->to;
    struct sim_hop *down = hop_to(way.destination);
    size_t choices = 1;
    struct sim_hop *chosen = node == down->from ? down : choose_exit(world, node, &way, &choices);
    bool sprays = choices > 1 && node->router.balance == SIM_BY_PACKETS;
    way.share /= sprays ? (double)choices : 1;
    way.hops[way.hop_count++] = chosen;
    (*ways)[index] = way;
    for (size_t i = 0; sprays && i < node->exit_count; i++) {
        way.hops[way.hop_count - 1] = node->exits[i];
        if (node->exits[i] != chosen &&
            leads_nearer(world, node->exits[i], distances_to(world, down->from)))
            *APPEND(*ways, *count) = way;
    }
}

struct sim_path *sim_ways(const struct sim_world *world, const struct sim_path *path, size_t *count)
{
    struct sim_path *ways = NULL;
    *count = 0;
    *APPEND(ways, *count) = *path;
    if (!path->sprayed ||
        distances_to(world, hop_to(path->destination)->from)[path->hops[0]->to->index] == TOO_FAR)
        return ways;
    ways->hop_count = 1;
    ways->sprayed = false;
    for (size_t i = 0; i < *count; i++)
        while (!ways[i].hops[ways[i].hop_count - 1]->to->port)
            extend(world, &ways, count, i);
    return ways;
}
