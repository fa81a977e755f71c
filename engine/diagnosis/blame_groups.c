#include "diagnosis/blame_groups.h"

#include <math.h>
#include <sys/param.h>

/* The chances below which luck is ruled out: for the split, and for each set's own good trials. */
#define TO_NAME 0.01
#define TO_CLEAR_SET 0.05
/* A bad spine fails the pairs across any split a little more often than the rest. */
#define LEAST_RATIO 3.0

enum {
    MOST_SWEEPS = 16,
    MOST_PORT_SEEDS = 3,
    MOST_LEAF_SEEDS = 4
};

static double log_splits(const struct group_split *split)
{
    size_t units = split->units[0] + split->units[1] + split->units[NO_SET];
    return log_ways(units, split->units[0]) + log_ways(units - split->units[0], split->units[1]);
}

/* How well the split explains the trials, less the price of describing it. That price puts a port
 * of which nothing is known into the larger set. */
static double score(const struct group_split *split)
{
    if (tally_rate(split->across) <= tally_rate(split->rest))
        return -INFINITY;
    return tally_log_likelihood(split->across) + tally_log_likelihood(split->rest) -
           log_splits(split);
}

static bool move_together(const struct group_split *split, const struct graph_node *a,
                          const struct graph_node *b)
{
    return a == b || (split->by_leaves && a->leaf && a->leaf == b->leaf);
}

/* A node, or the nodes of a leaf. */
struct unit {
    size_t *members;
    size_t count;
};

/* Empty unless the node is its first. */
static void find_unit(const struct failure_graph *graph, const struct group_split *split,
                      size_t number, struct unit *unit)
{
    bool is_leaf = split->by_leaves && graph->nodes[number].leaf;
    unit->count = 0;
    for (size_t i = is_leaf ? 0 : number; i < (is_leaf ? graph->node_count : number + 1); i++) {
        if (!move_together(split, &graph->nodes[number], &graph->nodes[i]))
            continue;
        if (i < number)
            return;
        unit->members[unit->count++] = i;
    }
}

/* Moves the unit to the set where the split scores best. False if it stays. */
static bool move(const struct failure_graph *graph, struct group_split *split,
                 const struct unit *unit)
{
    struct tally with[NO_SET + 1] = {{0}};
    for (size_t i = 0; i < unit->count; i++) {
        const struct graph_node *node = &graph->nodes[unit->members[i]];
        for (struct graph_edge **edge = node->edges; *edge; edge++) {
            const struct graph_node *other = graph_other_end(*edge, node);
            int set = split->set_of[other - graph->nodes];
            if (!(*edge)->explained && !move_together(split, node, other))
                with[set] = tally_plus(with[set], (*edge)->tally);
        }
    }
    const struct tally across_from[NO_SET + 1] = {with[1], with[0], {0}};
    const struct group_split before = *split;
    int from = split->set_of[unit->members[0]], chosen = from;
    double best = score(split);
    for (int to = 0; to <= NO_SET; to++) {
        struct group_split moved = before;
        struct tally gain = tally_minus(across_from[to], across_from[from]);
        moved.sizes[from] -= unit->count;
        moved.sizes[to] += unit->count;
        moved.units[from]--;
        moved.units[to]++;
        moved.across = tally_plus(moved.across, gain);
        moved.rest = tally_minus(moved.rest, gain);
        double scored = score(&moved);
        if (scored > best + 1e-9) {
            best = scored;
            *split = moved;
            chosen = to;
        }
    }
    for (size_t i = 0; i < unit->count; i++)
        split->set_of[unit->members[i]] = chosen;
    return chosen != from;
}

static void climb(const struct failure_graph *graph, struct group_split *split)
{
    struct unit unit = {xcalloc(graph->node_count, sizeof(size_t)), .count = 0};
    for (size_t i = 0; i < graph->node_count; i++) {
        find_unit(graph, split, i, &unit);
        split->sizes[split->set_of[i]]++;
        split->units[split->set_of[i]] += unit.count > 0;
    }
    for (size_t i = 0; i < graph->edge_count; i++)
        if (group_split_crosses(split, graph, &graph->edges[i]))
            split->across = tally_plus(split->across, graph->edges[i].tally);
    split->rest = tally_minus(failure_graph_total(graph), split->across);
    bool moved = true;
    for (int sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
        moved = false;
        for (size_t i = 0; i < graph->node_count; i++) {
            find_unit(graph, split, i, &unit);
            moved |= unit.count && move(graph, split, &unit);
        }
    }
    free(unit.members);
}

/* A set is no more than its bad ports, unless they do better with each other, or with the ports of
 * neither set. */
static bool set_passes_elsewhere(const struct failure_graph *graph, const struct group_split *split,
                                 int set)
{
    struct tally elsewhere = {0};
    for (size_t i = 0; i < graph->node_count && split->sizes[set] == 1; i++)
        if (split->set_of[i] == set && !graph->nodes[i].tied_to_partners)
            return false;
    for (const struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count;
         edge++)
        if (!edge->explained && !group_split_crosses(split, graph, edge) &&
            (split->set_of[edge->ends[0] - graph->nodes] == set ||
             split->set_of[edge->ends[1] - graph->nodes] == set))
            elsewhere = tally_plus(elsewhere, edge->tally);
    return tally_log_chance(split->across, elsewhere) +
               log_ways(split->units[!set] + split->units[NO_SET], split->units[!set]) <=
           log(TO_CLEAR_SET);
}

/* Ports of which nothing is known join a set, and must not make a group of one bad pair. */
static bool has_several_failed_pairs(const struct failure_graph *graph,
                                     const struct group_split *split)
{
    int count = 0;
    for (size_t i = 0; i < graph->edge_count; i++)
        count +=
            graph->edges[i].tally.failures && group_split_crosses(split, graph, &graph->edges[i]);
    return count > 1;
}

static bool is_a_group(const struct failure_graph *graph, const struct group_split *split)
{
    /* Each split is counted twice, once with its sets swapped. */
    double splits = log_splits(split) - (split->units[0] == split->units[1] ? log(2) : 0);
    return has_several_failed_pairs(graph, split) &&
           tally_rate(split->across) >= LEAST_RATIO * tally_rate(split->rest) &&
           tally_log_chance(split->across, split->rest) + splits <= log(TO_NAME) &&
           set_passes_elsewhere(graph, split, 0) && set_passes_elsewhere(graph, split, 1);
}

/* Puts the ends of each failed pair into different sets, as far as that goes, starting at `first`,
 * which has its set, and for `steps` failed pairs away from it. */
static void seed_by_failures(const struct failure_graph *graph, size_t first, size_t steps,
                             int *set_of)
{
    size_t *queue = xcalloc(graph->node_count, sizeof(size_t)), count = 1;
    queue[0] = first;
    for (size_t next = 0; next < count && next < steps; next++) {
        const struct graph_node *node = &graph->nodes[queue[next]];
        for (struct graph_edge **edge = node->edges; *edge; edge++) {
            size_t other = (size_t)(graph_other_end(*edge, node) - graph->nodes);
            if (!(*edge)->explained && (*edge)->tally.failures && set_of[other] == NO_SET) {
                set_of[other] = !set_of[queue[next]];
                queue[count++] = other;
            }
        }
    }
    free(queue);
}

/* Where each port has met few others, the failed pairs do not hang together. So a port that they do
 * not reach joins a partner with which it has only passed, and they go on from there. */
static void spread_by_passes(const struct failure_graph *graph, int *set_of)
{
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (const struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count;
             edge++) {
            size_t a = (size_t)(edge->ends[0] - graph->nodes),
                   b = (size_t)(edge->ends[1] - graph->nodes);
            if (edge->explained || !edge->tally.trials ||
                (set_of[a] == NO_SET) == (set_of[b] == NO_SET))
                continue;
            size_t placed = set_of[a] == NO_SET ? b : a, other = a + b - placed;
            set_of[other] = set_of[placed];
            seed_by_failures(graph, other, SIZE_MAX, set_of);
            has_spread = true;
        }
    }
}

enum seed {
    SEED_STANDOUTS, /* the ports that stand out, against all others */
    SEED_PARTNERS,  /* one port, against those with which it failed */
    SEED_FAILURES,  /* and so on from those */
    SEED_ALL_TRIALS
};

/* Takes the split. */
static void keep_if_better(const struct failure_graph *graph, struct group_split *split,
                           struct group_split *best)
{
    climb(graph, split);
    if (is_a_group(graph, split) && (!best->set_of || score(split) > score(best))) {
        free(best->set_of);
        *best = *split;
    } else {
        free(split->set_of);
    }
}

static void try_seed(const struct failure_graph *graph, enum seed seed, size_t first,
                     struct group_split *best)
{
    struct group_split split = {.set_of = xcalloc(graph->node_count, sizeof(int))};
    for (size_t i = 0; i < graph->node_count; i++)
        split.set_of[i] = seed == SEED_STANDOUTS ? !graph->nodes[i].stands_out : NO_SET;
    if (seed != SEED_STANDOUTS) {
        split.set_of[first] = 0;
        seed_by_failures(graph, first, seed == SEED_PARTNERS ? 1 : SIZE_MAX, split.set_of);
    }
    if (seed == SEED_ALL_TRIALS)
        spread_by_passes(graph, split.set_of);
    keep_if_better(graph, &split, best);
}

/* The ports of a leaf have the same paths. So whole leaves are likelier than a split that few
 * trials have put ports into: each leaf where most of its ports are, or one of them against all
 * others. */
static void try_whole_leaves(const struct failure_graph *graph, struct group_split *best)
{
    int leaves = 0;
    for (size_t i = 0; i < graph->node_count; i++)
        leaves = MAX(leaves, graph->nodes[i].leaf);
    int(*votes)[NO_SET + 1] = xcalloc((size_t)leaves + 1, sizeof(*votes));
    int *by_votes = xcalloc(graph->node_count, sizeof(int));
    for (size_t i = 0; i < graph->node_count; i++)
        votes[graph->nodes[i].leaf][best->set_of[i]]++;
    for (size_t i = 0; i < graph->node_count; i++) {
        const int *own = votes[graph->nodes[i].leaf];
        by_votes[i] = graph->nodes[i].leaf ? own[1] > own[0] : best->set_of[i];
    }
    int smaller = best->sizes[1] < best->sizes[0];
    for (int leaf = 1, seeds = 0; leaf <= leaves && seeds < MOST_LEAF_SEEDS; leaf++) {
        if (!votes[leaf][smaller])
            continue;
        struct group_split alone = {xcalloc(graph->node_count, sizeof(int)), .by_leaves = true};
        for (size_t i = 0; i < graph->node_count; i++)
            alone.set_of[i] = graph->nodes[i].leaf != leaf;
        keep_if_better(graph, &alone, best);
        seeds++;
    }
    if (leaves)
        keep_if_better(graph, &(struct group_split){by_votes, .by_leaves = true}, best);
    else
        free(by_votes);
    free(votes);
}

bool blame_groups(const struct failure_graph *graph, struct group_split *found)
{
    *found = (struct group_split){0};
    try_seed(graph, SEED_STANDOUTS, 0, found);
    for (size_t i = 0, seeds = 0; i < graph->node_count && seeds < MOST_PORT_SEEDS; i++) {
        if (!graph->nodes[i].stands_out)
            continue;
        try_seed(graph, SEED_PARTNERS, i, found);
        try_seed(graph, SEED_FAILURES, i, found);
        if (!seeds++)
            try_seed(graph, SEED_ALL_TRIALS, i, found);
    }
    if (found->set_of)
        try_whole_leaves(graph, found);
    return found->set_of != NULL;
}
