#include "diagnosis/dead_uplinks.h"

#include <sys/param.h>

#include "diagnosis/found_links.h"

static bool is_lost_on_way_up(const struct fabric_path *path)
{
    int step = path->vanishes_after;
    return step >= 0 && path->switches[step] != NO_NODE && path->links[step] == NO_LINK &&
           heading_of_step(path, step) == HEADING_UP;
}

struct uplink_counts {
    int working;
    int64_t crossed, lost; /* traces */
    bool may_hide_one;     /* a cable that is known may have swallowed those */
    int most_of_peers;     /* working uplinks, among the switches of its tier that it reaches */
    int widest, widest_of_peers; /* the most working cables to one switch */
    int dead_link;               /* plus one */
};

static void count_uplinks(const struct found_cables *found, int from, struct uplink_counts *own)
{
    for (int link = found->switches[from].first_link; link != NO_LINK;
         link = next_link(found, link)) {
        if (heading_of_link(found, link) != HEADING_UP)
            continue;
        const struct found_cable *cable = cable_of(found, link);
        const struct set_facts *far = &found->graph->facts[far_switch(found, link)];
        own->working += was_crossed(found, link);
        own->widest = MAX(own->widest, count_cables(found, from, far_switch(found, link), true));
        own->crossed += cable->crossed[link % ENDS];
        own->may_hide_one |=
            far->has_loopback || cable->swallowed[link % ENDS] ||
            ((found->have_mates || !set_answers(far)) && !was_crossed(found, link));
    }
}

static struct uplink_counts *count_all_uplinks(const struct found_cables *found)
{
    struct uplink_counts *counts = xcalloc(found->graph->node_count, sizeof(*counts));
    for (int node = 0; node < (int)found->graph->node_count; node++)
        count_uplinks(found, node, &counts[node]);
    for (size_t i = 0; i < found->graph->store->count; i++) {
        const struct fabric_path *path = &found->paths[i];
        if (is_lost_on_way_up(path))
            counts[path->switches[path->vanishes_after]].lost++;
        for (int step = 0; 2 * step + 1 < path->link_count; step++) {
            int from = path->switches[step], peer = path->switches[path->link_count - step];
            if (from == NO_NODE || peer == NO_NODE)
                continue;
            counts[from].most_of_peers = MAX(counts[from].most_of_peers, counts[peer].working);
            counts[from].widest_of_peers = MAX(counts[from].widest_of_peers, counts[peer].widest);
        }
    }
    return counts;
}

static bool has_dead_uplink(const struct uplink_counts *own)
{
    return !own->may_hide_one && own->working + 1 == own->most_of_peers &&
           own->lost >= FEWEST_VANISHED && 3 * own->lost * own->working >= own->crossed &&
           chance_of_missing(own->working, own->crossed) < RARELY;
}

/* The one switch above to which it has fewer working cables than so many. Negative if there is
 * none. */
static int find_short_bundle(const struct found_cables *found, int from, int widest)
{
    int only = NO_NODE;
    for (int link = found->switches[from].first_link; link != NO_LINK;
         link = next_link(found, link)) {
        int to = far_switch(found, link);
        if (heading_of_link(found, link) == HEADING_UP && was_crossed(found, link) &&
            count_cables(found, from, to, true) < widest)
            only = only == NO_NODE || only == to ? to : SEVERAL;
    }
    return only;
}

bool dead_uplinks_add(struct found_cables *found)
{
    const struct hop_graph *graph = found->graph;
    struct uplink_counts *counts = count_all_uplinks(found);
    int end = (int)graph->node_count, spare = end - SPARE_NODES;
    size_t known = found->count;
    for (int from = 0; from < end; from++) {
        if (!has_dead_uplink(&counts[from]) || !set_is_whole(&graph->facts[from]))
            continue;
        int to = find_short_bundle(found, from, counts[from].widest_of_peers);
        if (to < 0 && spare < end) {
            to = spare++;
            found->switches[to].tier = found->switches[from].tier + 1;
        }
        if (to >= 0)
            counts[from].dead_link = found_cables_add(found, from, to) + 1;
    }
    for (size_t i = 0; i < graph->store->count; i++) {
        struct fabric_path *path = &found->paths[i];
        int link =
            is_lost_on_way_up(path) ? counts[path->switches[path->vanishes_after]].dead_link : 0;
        if (link)
            swallow(found, path, link - 1);
    }
    free(counts);
    return found->count > known;
}
