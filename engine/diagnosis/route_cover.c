#include "diagnosis/route_cover.h"

#include "base/key_index.h"

/* One pair cannot tell a link from its own ports. */
enum {
    PAIRS_A_LINK = 2
};

struct covering {
    struct route_cover *cover;
    struct topology *topology;
    int *crossings;         /* by link */
    int *loads;             /* by endpoint index: the pairs that it is in */
    struct key_index taken; /* the pairs, with the lesser index first */
};

static bool take(struct covering *covering, size_t a, size_t b)
{
    size_t known = covering->taken.count;
    if ((size_t)key_index_add(&covering->taken, (size_t[]){a < b ? a : b, a < b ? b : a}) < known)
        return false;
    covering->loads[a]++;
    covering->loads[b]++;
    for (int way = 0; way < ENDS && topology_in_one_subnet(covering->topology, a, b); way++) {
        struct fabric_path path =
            topology_subnets_path(covering->topology, way ? b : a, way ? a : b);
        for (int i = 0; i < path.link_count; i++)
            covering->crossings[path.links[i]]++;
    }
    return true;
}

/* All ports of a leaf have one route to a port. A route that gets lost is worth a pair too. */
static void cover_route(struct covering *covering, size_t from, size_t to, int wanted,
                        bool *is_lost)
{
    struct fabric_path path = topology_subnets_path(covering->topology, from, to);
    bool helps = path.vanishes_after >= 0 && !*is_lost;
    *is_lost |= helps;
    for (int i = 0; i < path.link_count; i++) {
        covering->topology->cables[link_cable(path.links[i])].crossed[path.links[i] % ENDS] = 1;
        helps |= covering->crossings[path.links[i]] < wanted;
    }
    if (!helps || !take(covering, from, to))
        return;
    size_t *pair = *APPEND(covering->cover->pairs, covering->cover->count);
    pair[0] = from < to ? from : to;
    pair[1] = from < to ? to : from;
}

/* Each leaf sends from its port that is in the fewest pairs, and the leaves take turns at being
 * first, so that the pairs fit into few rounds. */
static void cover_port(struct covering *covering, const bool *usable, size_t to, int wanted)
{
    const struct topology *topology = covering->topology;
    size_t *senders = xcalloc(topology->switch_count, sizeof(size_t)); /* an index plus one */
    size_t rails = topology->rail_count;
    bool crosses = covering->cover->crosses_rails;
    for (size_t from = crosses ? 0 : to % rails; from < topology->endpoint_count;
         from += crosses ? 1 : rails) {
        if (!usable[from] || from / rails == to / rails ||
            (crosses && from % rails == to % rails) ||
            !topology_in_one_subnet(topology, from, to) || topology->leaves[from] == NO_SWITCH)
            continue;
        size_t *best = &senders[topology->leaves[from]];
        if (!*best || covering->loads[from] < covering->loads[*best - 1])
            *best = from + 1;
    }
    bool is_lost = wanted > 1;
    for (size_t step = 0; step < topology->switch_count; step++) {
        size_t sender = senders[(to / topology->rail_count + step) % topology->switch_count];
        if (sender)
            cover_route(covering, sender - 1, to, wanted, &is_lost);
    }
    free(senders);
}

void route_cover_complete(struct route_cover *cover, struct topology *topology, const bool *usable)
{
    struct covering covering = {cover, topology,
                                xcalloc(topology_link_count(topology), sizeof(int)),
                                xcalloc(topology->endpoint_count, sizeof(int)),
                                .taken = {.key_size = sizeof(*cover->pairs)}};
    for (size_t i = 0; i < cover->count; i++)
        if (usable[cover->pairs[i][0]] && usable[cover->pairs[i][1]])
            take(&covering, cover->pairs[i][0], cover->pairs[i][1]);
    for (int wanted = 1; wanted <= PAIRS_A_LINK; wanted++)
        for (size_t to = 0; to < topology->endpoint_count; to++)
            if (usable[to] && topology->places[to].map)
                cover_port(&covering, usable, to, wanted);
    free(covering.crossings);
    free(covering.loads);
    key_index_clear(&covering.taken);
}
