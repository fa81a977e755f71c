/* On InfiniBand, a cable or a switch that one search has proven explains the pairs that cross it in
 * the others too. There they would else make a healthy port stand out: all routes to a port share a
 * link. */
#pragma once

#include "diagnosis/blame.h"

/* Ready for use when zeroed. */
struct proven_routes {
    struct proven_route {
        struct routed_place place;
        size_t search;
    } * list; /* the caller frees it */
    size_t count;
};

/* Searches the graph, and leaves none of its edges explained. */
void proven_routes_collect(struct proven_routes *proven, struct failure_graph *graph,
                           size_t search);
/* Whether the edge crosses one of them, and none that this search has proven itself. */
bool proven_routes_explain(const struct proven_routes *proven, const struct failure_graph *graph,
                           const struct graph_edge *edge, size_t search);
