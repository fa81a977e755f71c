#include "diagnosis/trace_plan.h"

#include <math.h>
#include <sys/param.h>

#include "base/key_index.h"
#include "diagnosis/uplinks.h"

/* A leaf that seems to lack an uplink fails a run, so luck must be this much rarer there. */
#define SHORT_LEAF_FACTOR 1e-3
/* How much a switch's traces grow in a step while one of its links has too few flows; and how many
 * times the traces that show all of its cables are spent on that. One direction of a cable may
 * never show, as when it has no route or its switch does not answer. */
#define STEP 1.25
#define MOST_FOR_A_RARE_LINK 3.0
#define MOST_FOR_AN_UNSEEN_LINK 2.0

enum {
    MOST_LABELS_A_STEP = 16,
    /* So many flows over a link, all of one pair, are no luck. */
    ONE_PAIRS_FLOWS = 10
};

struct link_count {
    int flows, pairs;
    const struct traced_pair *last_pair;
    int owner; /* the switch whose uplink its cable is, plus 1; 0 if no flow crossed the cable */
};

struct switch_count {
    int cables;
    /* The connections that crossed its cables, and those that were their pair's first. One that
     * crossed the same cable both ways counts once, since a switch's hash may be symmetric. */
    int samples, first_samples;
    int hidden; /* those of them with a link that no trace shows, though the traces arrived */
    int pairs;
    const struct traced_pair *last_pair;
    bool is_short;
    double growth; /* by how much its traces should be multiplied */
};

struct census {
    struct traced_pairs *pairs;
    struct link_count *links;
    struct switch_count *switches;
    int switches_with_cables;
    bool has_choice;    /* some switch has several cables */
    bool labels_matter; /* two labels of one pair took different paths */
};

static bool crosses_back(const struct traced_connection *connection, int link)
{
    for (int i = 0; i < connection->link_count[0]; i++)
        if (connection->links[0][i] == link_opposite(link))
            return true;
    return false;
}

/* NO_SWITCH for a link that is not known. */
static int owner_of(struct census *census, int link, int place, int link_count)
{
    if (link == NO_LINK)
        return NO_SWITCH;
    struct link_count *own = &census->links[link];
    if (!own->owner) {
        int lower = path_lower_switch(census->pairs->topology, link, place, link_count);
        if (lower == NO_SWITCH)
            return NO_SWITCH;
        own->owner = census->links[link_opposite(link)].owner = lower + 1;
        census->switches_with_cables += census->switches[lower].cables++ == 0;
        census->has_choice |= census->switches[lower].cables > 1;
    }
    return own->owner - 1;
}

static void count_flow(struct census *census, const struct traced_pair *pair, bool is_first,
                       const struct traced_connection *connection, int end)
{
    for (int place = 0; place < connection->link_count[end]; place++) {
        int link = connection->links[end][place];
        int number = owner_of(census, link, place, connection->link_count[end]);
        if (number == NO_SWITCH)
            continue;
        struct switch_count *owner = &census->switches[number];
        struct link_count *own = &census->links[link];
        own->flows++;
        own->pairs += own->last_pair != pair;
        owner->pairs += owner->last_pair != pair;
        own->last_pair = owner->last_pair = pair;
        bool is_new = end == 0 || !crosses_back(connection, link);
        owner->samples += is_new;
        owner->hidden += is_new && connection->is_hidden && !connection->vanishes;
        owner->first_samples += is_new && is_first;
    }
}

static bool differ(const struct traced_connection *a, const struct traced_connection *b)
{
    for (int end = 0; end < ENDS; end++)
        for (int i = 0; i < MIN(a->link_count[end], b->link_count[end]); i++)
            if (a->links[end][i] != b->links[end][i])
                return true;
    return false;
}

static void count_pair(struct census *census, const struct traced_pair *pair)
{
    struct traced_connection last = {0};
    for (int number = 0; number < pair->traced; number++) {
        struct traced_connection connection = traced_pair_connection(census->pairs, pair, number);
        census->labels_matter |= differ(&last, &connection);
        for (int end = 0; end < ENDS; end++)
            count_flow(census, pair, number == 0, &connection, end);
        last = connection;
    }
}

static double samples_needed(const struct census *census, const struct switch_count *each)
{
    double more = each->cables + 1, chance = MISSED_LINK_CHANCE / census->switches_with_cables *
                                             (each->is_short ? SHORT_LEAF_FACTOR : 1);
    return log(more / chance) / log(more / each->cables);
}

/* Where switches hash only the addresses, a pair's further labels tell nothing. */
static bool hashes_addresses(const struct census *census)
{
    return census->has_choice && !census->labels_matter;
}

static void judge_switches(struct census *census, struct trace_plan *plan)
{
    for (size_t i = 0; i < census->pairs->topology->switch_count; i++) {
        struct switch_count *each = &census->switches[i];
        if (!each->cables)
            continue;
        double needed = samples_needed(census, each);
        int samples = hashes_addresses(census) ? each->first_samples : each->samples;
        plan->is_sure_of[i] = samples >= needed;
        plan->is_sure &= plan->is_sure_of[i];
        plan->has_short_leaf |= each->is_short;
        if (hashes_addresses(census))
            plan->wants_partners |= !plan->is_sure_of[i];
        else if (!plan->is_sure_of[i])
            each->growth = needed / MAX(samples, 1);
    }
}

static void judge_links(struct census *census, struct trace_plan *plan)
{
    for (size_t i = 0; i < topology_link_count(census->pairs->topology); i++) {
        const struct link_count *link = &census->links[i];
        struct switch_count *owner = link->owner ? &census->switches[link->owner - 1] : NULL;
        if (!owner || (link->flows >= SEVERAL_FLOWS && link->pairs >= MIN(owner->pairs, 2)))
            continue;
        /* The way to a switch that does not answer never shows. */
        if (!link->flows && 2 * owner->hidden > owner->samples)
            continue;
        double most = link->flows ? MOST_FOR_A_RARE_LINK : MOST_FOR_AN_UNSEEN_LINK;
        if (hashes_addresses(census) || link->flows >= ONE_PAIRS_FLOWS)
            plan->wants_partners = true;
        else if (owner->samples < most * samples_needed(census, owner))
            owner->growth = MAX(owner->growth, STEP);
    }
}

/* Where one leaf is the next hop of another, as in a mesh or across layer-2 spines, each two leaves
 * may have a link that only their own pairs cross. */
static bool lacks_pair_of_leaves(const struct traced_pairs *pairs, size_t rail)
{
    const struct topology *topology = pairs->topology;
    struct key_index leaves = {.key_size = sizeof(int)}, met = {.key_size = ENDS * sizeof(int)};
    bool is_mesh = false;
    for (const struct traced_pair *pair = pairs->list; pair < pairs->list + pairs->count; pair++) {
        int a = topology_leaf(topology, pair->ends[0]), b = topology_leaf(topology, pair->ends[1]);
        if (pair->ends[0] % topology->rail_count != rail ||
            pair->ends[1] % topology->rail_count != rail || a == b || MIN(a, b) == NO_SWITCH)
            continue;
        is_mesh |= pair->traced && traced_pair_connection(pairs, pair, 0).link_count[0] == 1;
        key_index_add(&leaves, &a);
        key_index_add(&leaves, &b);
        key_index_add(&met, (int[]){MIN(a, b), MAX(a, b)});
    }
    bool lacks = is_mesh && 2 * met.count < leaves.count * (leaves.count - 1);
    key_index_clear(&leaves);
    key_index_clear(&met);
    return lacks;
}

/* All the pairs that crossed a switch share its further traces, which spreads them over the hosts
 * and so over the routers' limits. */
static int labels_wanted(struct census *census, const struct traced_pair *pair)
{
    double growth = 1;
    for (int number = 0; number < pair->traced; number++) {
        struct traced_connection connection = traced_pair_connection(census->pairs, pair, number);
        for (int end = 0; end < ENDS; end++) {
            for (int place = 0; place < connection.link_count[end]; place++) {
                int owner = owner_of(census, connection.links[end][place], place,
                                     connection.link_count[end]);
                growth = owner == NO_SWITCH ? growth : MAX(growth, census->switches[owner].growth);
            }
        }
    }
    return (int)MIN(ceil(growth * pair->traced), pair->traced + MOST_LABELS_A_STEP);
}

/* Ports of one leaf are not traced, and further traces may show that what seemed one leaf is two.
 */
static void start_over_if_untraced(const struct traced_pairs *pairs, struct traced_pair *pair)
{
    if (!pair->traced || pair->started_over || traced_pair_is_local(pairs, pair) ||
        traced_pair_connection(pairs, pair, 0).is_traced)
        return;
    pair->traced = 0;
    pair->started_over = true;
}

struct trace_plan trace_plan_next(struct traced_pairs *pairs, int most_labels)
{
    const struct topology *topology = pairs->topology;
    struct census census = {pairs, xcalloc(topology_link_count(topology), sizeof(*census.links)),
                            .switches = xcalloc(topology->switch_count, sizeof(*census.switches))};
    struct trace_plan plan = {.is_sure = true,
                              .is_sure_of = xcalloc(topology->switch_count, sizeof(bool))};
    for (struct traced_pair *pair = pairs->list; pair < pairs->list + pairs->count; pair++) {
        start_over_if_untraced(pairs, pair);
        if (!pair->is_excused)
            count_pair(&census, pair);
    }
    struct short_leaves leaves = uplinks_find_missing(topology);
    for (size_t i = 0; i < leaves.count; i++)
        census.switches[leaves.list[i].leaf].is_short = true;
    free(leaves.list);

    judge_switches(&census, &plan);
    judge_links(&census, &plan);
    for (size_t rail = 0; rail < topology->rail_count; rail++) {
        bool lacks = lacks_pair_of_leaves(pairs, rail);
        plan.wants_partners |= lacks;
        plan.is_sure &= !lacks;
    }
    for (struct traced_pair *pair = pairs->list; pair < pairs->list + pairs->count; pair++) {
        int wanted = pair->is_excused ? 0 : labels_wanted(&census, pair);
        pair->wanted = MAX(MIN(wanted, most_labels), MAX(pair->traced, FIRST_TRACED_LABELS));
        plan.wants_labels |= pair->wanted > pair->traced;
    }
    free(census.links);
    free(census.switches);
    return plan;
}
