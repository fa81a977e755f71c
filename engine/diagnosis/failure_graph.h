/* One search's evidence as a graph: a node for each port, and an edge for each pair that was tried.
 * The search marks the edges that the parts it has found explain. */
#pragma once

#include "diagnosis/flow_parts.h"
#include "diagnosis/pair_tallies.h"

struct graph_edge {
    struct graph_node *ends[ENDS];
    const struct pair_tally *pair;
    struct tally tally;
    bool explained;
    bool avoided_bad_paths; /* in a failure */
};

struct graph_node {
    size_t index, host;
    struct graph_edge **edges; /* ends with NULL */
    bool usable;               /* it can take part in retests */
    int leaf; /* one more than its number, if traces have passed it to other switches; else 0 */
    /* Ports of one side meet no bad cable between them: they have one leaf, or else are in one
     * set of a group that flows have shown. 0 if neither is known. */
    int side;
    /* blame_ports.h sets these: */
    bool stands_out;  /* it fails more often than the others */
    int failing_role; /* the one in which it fails more often with the ports that do not; or -1 */
    bool tied_to_partners; /* it fails with some partners and passes with others, consistently */
};

struct failure_graph {
    struct graph_node *nodes; /* in the order of their indexes */
    struct graph_edge *edges;
    size_t node_count, edge_count;
    /* The scenario lists its pairs, so other pairs may be kept apart on purpose. */
    bool has_listed_pairs;
    bool has_bad_paths;              /* a fault between switches gives this type of failure too */
    int known_bad;                   /* the ports of the rail that are left out as known failures */
    const struct topology *topology; /* or NULL */
    struct graph_edge **incident;
};

/* Its nodes are the ends of the pairs, and the endpoints that are `usable`, which may be NULL. */
void failure_graph_init(struct failure_graph *graph, const struct pair_tallies *tallies,
                        const bool *usable, size_t endpoint_count, size_t rail_count);
/* `topology` may be NULL. */
void failure_graph_set_leaves(struct failure_graph *graph, const struct topology *topology);
void failure_graph_clear(struct failure_graph *graph);
/* Of the edges that are not explained. */
struct tally failure_graph_total(const struct failure_graph *graph);
/* NULL if the two were never tried. */
const struct graph_edge *graph_edge_between(const struct graph_node *a, const struct graph_node *b);

static inline struct graph_node *graph_other_end(const struct graph_edge *edge,
                                                 const struct graph_node *node)
{
    return edge->ends[edge->ends[0] == node];
}

/* The edge's trials in which the node had that role. */
static inline struct tally graph_tally_as(const struct graph_edge *edge,
                                          const struct graph_node *node, int role)
{
    return edge->pair->served_by[(edge->ends[0] == node) != (role == SIDE_SERVER)];
}

/* Whether the node may be on the other's side, and has not failed with any port there. Until it
 * has, the cables between the switches could explain all its failures. Beside bad paths, a fault of
 * one pair would explain the rest, so it takes a second partner. */
bool graph_lacks_failure_beside(const struct failure_graph *graph, const struct graph_node *node,
                                const struct graph_node *other);
/* Whether both its ends have passed with some other partner. */
bool graph_ends_pass_with_others(const struct graph_edge *pair);
