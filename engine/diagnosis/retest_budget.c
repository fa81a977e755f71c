#include "diagnosis/retest_budget.h"

/* In rounds. */
enum {
    MOST_IN_A_CASE = 32,
    /* After this many in the run, a case gets only enough for a port that always fails. */
    MOST_IN_A_RUN = 96,
    MOST_IN_A_LATE_CASE = 8,
    /* Without a failure. On a rail of three ports, only every other round has the doubtful one. */
    MOST_QUIET = 6,
    /* With failures, but no port that stands out: at first, and in each case after that. */
    MOST_AIMLESS = 12,
    MOST_AIMLESS_LATER = 2,
    /* In the whole run, for the cables and switches of InfiniBand. */
    MOST_FOR_ROUTES = 20,
    /* With no pass at all, on a rail that is too large to try every pair. */
    MOST_WITHOUT_A_PASS = 4,
    LARGEST_SMALL_RAIL = 8
};

static bool is_confirmed(const struct fault_isolation *isolation, const struct graph_node *node)
{
    return isolation->confirmed[node->index] != 0;
}

/* Too many to confirm. Their trials with each other tell whether they are a group. */
static bool many_ports_need_retests(const struct failure_graph *graph, const struct blame *blame)
{
    size_t with_each_other = 0;
    for (const struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count;
         edge++)
        if (edge->ends[0]->stands_out && edge->ends[1]->stands_out)
            with_each_other += (size_t)edge->tally.trials;
    return with_each_other < 2 * blame->ranking.count;
}

static bool needs_suspect(const struct graph_node *node)
{
    for (struct graph_edge **edge = node->edges; *edge; edge++)
        if ((*edge)->pair->needs_suspect)
            return true;
    return false;
}

static bool a_port_is_in_doubt(const struct fault_isolation *isolation,
                               const struct failure_graph *graph, const struct blame *blame)
{
    for (size_t i = 0; i < blame->ranking.count; i++) {
        const struct port_evidence *port = &blame->ranking.list[i];
        if (port->in_doubt && port->node->usable && needs_suspect(port->node) &&
            !is_confirmed(isolation, port->node))
            return blame->ranking.count <= MOST_ALIKE || many_ports_need_retests(graph, blame);
    }
    return false;
}

static bool a_failure_is_unexplained(const struct fault_isolation *isolation,
                                     const struct failure_graph *graph)
{
    for (const struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count;
         edge++)
        if (!edge->explained && edge->pair->needs_suspect &&
            !is_confirmed(isolation, edge->ends[0]) && !is_confirmed(isolation, edge->ends[1]))
            return true;
    return false;
}

bool retest_is_worthwhile(const struct fault_isolation *isolation,
                          const struct fault_search *search, const struct failure_graph *graph,
                          const struct blame *blame)
{
    size_t usable = 0, tried = 0;
    for (size_t i = 0; i < graph->node_count; i++)
        usable += graph->nodes[i].usable;
    for (size_t i = 0; i < graph->edge_count; i++)
        tried += graph->edges[i].ends[0]->usable && graph->edges[i].ends[1]->usable;
    int earlier = search->rounds - search->case_rounds;
    if (usable <= ENDS || search->quiet_rounds >= MOST_QUIET ||
        search->case_rounds >= (earlier < MOST_IN_A_RUN ? MOST_IN_A_CASE : MOST_IN_A_LATE_CASE))
        return false;
    if (a_port_is_in_doubt(isolation, graph, blame) ||
        (blame->route.leads && search->rounds < MOST_FOR_ROUTES))
        return true;
    if (!a_failure_is_unexplained(isolation, graph))
        return false;
    if (!tally_passes(failure_graph_total(graph)) && !blame->count)
        return usable > LARGEST_SMALL_RAIL
                   ? search->rounds < MOST_WITHOUT_A_PASS
                   : tried < usable * (usable - 1) / 2 && search->rounds < 2 * (int)usable;
    /* While a few ports cover all failures, more rounds may yet make them stand out. */
    if (!blame->ranking.rest.failures && earlier < MOST_AIMLESS)
        return true;
    return search->case_rounds < (earlier < MOST_AIMLESS ? MOST_AIMLESS : MOST_AIMLESS_LATER);
}
