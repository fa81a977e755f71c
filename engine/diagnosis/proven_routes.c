#include "diagnosis/proven_routes.h"

void proven_routes_collect(struct proven_routes *proven, struct failure_graph *graph, size_t search)
{
    struct blame blame;
    if (!graph->topology || !graph->topology->map_count)
        return;
    blame_search(graph, &blame);
    for (const struct finding *each = blame.findings; each < blame.findings + blame.count; each++)
        if (each->proven && each->kind != PART_PORT && each->failures.needs_suspect)
            *APPEND(proven->list, proven->count) = (struct proven_route){
                each->kind == PART_SWITCH ? (struct routed_place){AT_SWITCH, each->part}
                                          : (struct routed_place){AT_CABLE, link_cable(each->part)},
                search};
    blame_clear(&blame);
    for (size_t i = 0; i < graph->edge_count; i++)
        graph->edges[i].explained = false;
}

bool proven_routes_explain(const struct proven_routes *proven, const struct failure_graph *graph,
                           const struct graph_edge *edge, size_t search)
{
    struct route_vote vote;
    bool explains = false;
    if (!proven->count ||
        !route_vote_find_parts(&vote, graph->topology, edge->ends[0]->index, edge->ends[1]->index))
        return false;
    for (const struct proven_route *each = proven->list; each < proven->list + proven->count;
         each++) {
        if (!route_vote_crosses(graph->topology, &vote, each->place))
            continue;
        if (each->search == search)
            return false;
        explains = true;
    }
    return explains;
}
