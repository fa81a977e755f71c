#include "diagnosis/failure_graph.h"

/* A pair without evidence matters only to the choice of further retests. */
static bool is_an_edge(const struct pair_tally *pair, const bool *usable)
{
    return pair_tally_total(pair).trials ||
           (usable && usable[pair->indexes[0]] && usable[pair->indexes[1]]);
}

void failure_graph_init(struct failure_graph *graph, const struct pair_tallies *tallies,
                        const bool *usable, size_t endpoint_count, size_t rail_count)
{
    size_t *degrees = xcalloc(endpoint_count, sizeof(size_t)),
           *numbers = xcalloc(endpoint_count, sizeof(size_t)), room = 0;
    for (size_t i = 0; i < tallies->count; i++)
        for (int end = 0; end < ENDS && is_an_edge(tallies->list[i], usable); end++)
            degrees[tallies->list[i]->indexes[end]]++;
    *graph = (struct failure_graph){
        .edges = xcalloc(tallies->count, sizeof(*graph->edges)),

        .incident = xcalloc(ENDS * tallies->count + endpoint_count, sizeof(struct graph_edge *))};
    for (size_t index = 0; index < endpoint_count; index++) {
        bool is_usable = usable && usable[index];
        if (!degrees[index] && !is_usable)
            continue;
        numbers[index] = graph->node_count;
        *APPEND(graph->nodes, graph->node_count) = (struct graph_node){
            index, index / rail_count, graph->incident + room, .usable = is_usable};
        room += degrees[index] + 1;
        degrees[index] = 0;
    }
    for (size_t i = 0; graph->nodes && i < tallies->count; i++) {
        const struct pair_tally *pair = tallies->list[i];
        if (!is_an_edge(pair, usable))
            continue;
        struct graph_edge *edge = &graph->edges[graph->edge_count++];
        *edge = (struct graph_edge){.pair = pair, .tally = pair_tally_total(pair)};
        for (int end = 0; end < ENDS; end++) {
            edge->ends[end] = &graph->nodes[numbers[pair->indexes[end]]];
            edge->ends[end]->edges[degrees[pair->indexes[end]]++] = edge;
        }
    }
    free(numbers);
    free(degrees);
}

void failure_graph_set_leaves(struct failure_graph *graph, const struct topology *topology)
{
    graph->topology = topology;
    for (size_t i = 0; topology && i < graph->node_count; i++) {
        int leaf = topology_leaf(topology, graph->nodes[i].index);
        graph->nodes[i].leaf = leaf != NO_SWITCH && leaf_has_uplinks(topology, leaf) ? leaf + 1 : 0;
        graph->nodes[i].side = graph->nodes[i].leaf;
    }
}

void failure_graph_clear(struct failure_graph *graph)
{
    free(graph->nodes);
    free(graph->edges);
    free(graph->incident);
    *graph = (struct failure_graph){0};
}

struct tally failure_graph_total(const struct failure_graph *graph)
{
    struct tally total = {0};
    for (size_t i = 0; i < graph->edge_count; i++)
        if (!graph->edges[i].explained)
            total = tally_plus(total, graph->edges[i].tally);
    return total;
}

const struct graph_edge *graph_edge_between(const struct graph_node *a, const struct graph_node *b)
{
    for (struct graph_edge **edge = a->edges; *edge; edge++)
        if (graph_other_end(*edge, a) == b)
            return *edge;
    return NULL;
}

bool graph_lacks_failure_beside(const struct failure_graph *graph, const struct graph_node *node,
                                const struct graph_node *other)
{
    if (node->leaf ? other->leaf != node->leaf : !graph->has_bad_paths)
        return false;
    int beside = 0, beyond = 0;
    for (struct graph_edge **edge = node->edges; *edge; edge++) {
        const struct graph_node *partner = graph_other_end(*edge, node);
        if (!(*edge)->tally.failures || partner->stands_out)
            continue;
        if (partner->side == other->side)
            beside++;
        else
            beyond += (*edge)->avoided_bad_paths;
    }
    return !beside || (graph->has_bad_paths && beside + beyond < 2);
}

bool graph_ends_pass_with_others(const struct graph_edge *pair)
{
    bool passes[ENDS] = {false, false};
    for (int end = 0; end < ENDS; end++)
        for (struct graph_edge **edge = pair->ends[end]->edges; *edge; edge++)
            passes[end] |= *edge != pair && tally_passes((*edge)->tally);
    return passes[0] && passes[1];
}
