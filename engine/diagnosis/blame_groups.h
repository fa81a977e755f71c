/* Finds two sets of ports that fail only with each other, as on both sides of a bad uplink. */
#pragma once

#include "diagnosis/failure_graph.h"

enum {
    NO_SET = ENDS
};

struct group_split {
    int *set_of; /* by node: 0, 1 or NO_SET */
    size_t sizes[NO_SET + 1];
    /* What it takes to describe each set: its ports, or its leaves and the ports that have none. */
    size_t units[NO_SET + 1];
    bool by_leaves;
    struct tally across, rest;
};

/* Goes by the edges that are not explained, and starts from the nodes that stand out. If it finds a
 * group, the caller frees `set_of`. */
bool blame_groups(const struct failure_graph *graph, struct group_split *found);

static inline bool group_split_crosses(const struct group_split *split,
                                       const struct failure_graph *graph,
                                       const struct graph_edge *edge)
{
    int a = split->set_of[edge->ends[0] - graph->nodes],
        b = split->set_of[edge->ends[1] - graph->nodes];
    return !edge->explained && a != b && a != NO_SET && b != NO_SET;
}
