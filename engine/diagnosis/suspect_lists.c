#include "diagnosis/suspect_lists.h"

#include <math.h>

#include "diagnosis/finding_text.h"
#include "diagnosis/link_text.h"
#include "diagnosis/only_uplinks.h"
#include "diagnosis/proven_routes.h"

/* Late acknowledgements, and slowness that a retest did not repeat, happen in a healthy fabric too.
 * They put a port on the watch list only at this chance of luck. */
#define TO_WATCH 1e-4

enum {
    /* Scattered failures of more pairs than this are their rail's. */
    MOST_LOOSE_PAIRS = 2
};

/* One search, and the list that its findings go to. */
struct listing {
    const struct fault_search *search;
    enum failure_type type;
    struct suspects *list;
    struct suspects *suspects, *watch; /* `list` is one of them */
    struct failure_graph graph;
    struct blame blame;
};

static void add(const struct listing *listing, const struct finding *finding)
{
    finding_add_to(listing->list, finding, listing->type);
}

/* What is a suspect is not watched as well. */
static bool is_worth_watching(const struct listing *listing, const struct finding *finding)
{
    if (finding->kind == PART_PORT)
        return !suspects_find_port(listing->suspects, finding->sets[0].indexes[0]) &&
               (finding->failures.needs_suspect ||
                (finding->alike < MOST_ALIKE &&
                 tally_log_chance(finding->own, finding->rest) <= log(TO_WATCH)));
    if (finding->kind == PART_LINK || finding->kind == PART_SWITCH)
        return finding->failures.needs_suspect &&
               !suspects_find_part(listing->suspects, finding->kind, finding->part);
    return finding->failures.needs_suspect &&
           !suspects_have(listing->suspects, finding->kind, finding->sets) &&
           (finding->kind == PART_GROUP ||
            !suspects_find_crossed(listing->suspects, (size_t[]){finding->sets[0].indexes[0],
                                                                 finding->sets[1].indexes[0]}));
}

static void list_findings(struct listing *listing)
{
    if (listing->type != FAILURE_UNDER_LOAD)
        blame_search(&listing->graph, &listing->blame);
    for (size_t i = 0; i < listing->blame.count; i++) {
        struct finding *finding = &listing->blame.findings[i];
        /* Only fault isolation confirms a port, since only it knows which ports could be retested.
         */
        finding->proven &= finding->kind != PART_PORT;
        if (listing->type != FAILURE_WARNING && finding->failures.needs_suspect)
            add(listing, finding);
        else if (is_worth_watching(listing, finding))
            finding_add_to(listing->watch, finding, listing->type);
    }
}

/* A listed port, group or pair that the pair crosses, or a cable or a switch on its routes; or
 * NULL. */
static struct suspect *find_crossed(const struct listing *listing, const size_t pair[ENDS])
{
    const struct topology *topology = listing->graph.topology;
    const struct suspects *suspects = listing->suspects;
    struct suspect *found = suspects_find_crossed(suspects, pair);
    struct route_vote vote;
    if (found || !topology || !route_vote_find_parts(&vote, topology, pair[0], pair[1]))
        return found;
    for (struct suspect *each = suspects->list; each < suspects->list + suspects->count; each++)
        if ((each->kind == PART_LINK || each->kind == PART_SWITCH) && each->part >= 0 &&
            route_vote_crosses(topology, &vote,
                               each->kind == PART_LINK
                                   ? (struct routed_place){AT_CABLE, link_cable(each->part)}
                                   : (struct routed_place){AT_SWITCH, each->part}))
            return each;
    return NULL;
}

/* A lossy port also makes pairs slow, and a bad uplink gives every type of failure. So a failure
 * that its own search has left goes to a part that another search has found, unless
 * the other failures that are left make it the rail's. */
static void leave_to_other_findings(struct listing *listing)
{
    struct failure_graph *graph = &listing->graph;
    size_t others = 0;
    for (struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
        if (!edge->explained && edge->pair->needs_suspect &&
            !find_crossed(listing, edge->pair->indexes) && ++others > MOST_LOOSE_PAIRS)
            return;
    for (struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        if (edge->explained || !edge->pair->needs_suspect)
            continue;
        struct suspect *crossed = find_crossed(listing, edge->pair->indexes);
        edge->explained = crossed != NULL;
        if (crossed && listing->type != FAILURE_WARNING)
            suspect_count_failures(crossed, &edge->pair->causes, edge->pair->results);
    }
}

static bool has_link_errors_at(const struct graph_edge *edge, const struct graph_node *node)
{
    return !edge->explained && edge->pair->link_errors[edge->ends[1] == node];
}

/* A port counts the errors of its own cable. But a cut-through switch passes a bad frame on, so if
 * many ports count errors, they come from elsewhere. */
static void list_ports_with_link_errors(struct listing *listing)
{
    struct failure_graph *graph = &listing->graph;
    struct graph_node *counted[MOST_ALIKE];
    size_t count = 0;
    for (struct graph_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        struct graph_edge **edge = node->edges;
        while (*edge && !has_link_errors_at(*edge, node))
            edge++;
        if (*edge && count == MOST_ALIKE)
            return;
        if (*edge)
            counted[count++] = node;
    }
    for (size_t i = 0; i < count; i++) {
        struct finding port = {PART_PORT, {{&counted[i]->index, 1}}, .grounds = BY_COUNTERS};
        for (struct graph_edge **edge = counted[i]->edges; *edge; edge++)
            if (has_link_errors_at(*edge, counted[i]))
                failure_summary_add(&port.failures, (*edge)->pair);
        add(listing, &port);
    }
    for (struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
        edge->explained |= edge->pair->link_errors[0] || edge->pair->link_errors[1];
}

static struct finding finding_of(struct graph_edge *edge, enum part_kind kind)
{
    return (struct finding){kind,
                            {{&edge->ends[0]->index, 1}, {&edge->ends[1]->index, 1}},
                            edge->tally,
                            edge->pair->retests,
                            .pass_with_others = graph_ends_pass_with_others(edge)};
}

/* Where shared slots make every pair slow in its round, no port stands out by its trials. */
static bool list_port_of_all_slow_pairs(const struct listing *listing, const struct graph_edge *one,
                                        size_t slow_pairs)
{
    for (int end = 0; end < ENDS; end++) {
        struct finding port = {
            PART_PORT, {{&one->ends[end]->index, 1}}, .grounds = BY_SLOW_RESULTS};
        size_t own = 0;
        for (struct graph_edge **edge = one->ends[end]->edges; *edge; edge++) {
            if (!(*edge)->explained && (*edge)->pair->needs_suspect) {
                failure_summary_add(&port.failures, (*edge)->pair);
                own++;
            }
        }
        if (own == slow_pairs) {
            add(listing, &port);
            return true;
        }
    }
    return false;
}

static void list_what_is_left(struct listing *listing)
{
    struct failure_graph *graph = &listing->graph;
    struct graph_edge *loose[MOST_LOOSE_PAIRS] = {0};
    struct failure_summary failures = {0};
    size_t count = 0, harmless = 0;
    for (struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        if (edge->explained)
            continue;
        harmless += edge->tally.failures && !edge->pair->needs_suspect;
        failure_summary_add(&failures, edge->pair);
        if (edge->pair->needs_suspect && count++ < MOST_LOOSE_PAIRS)
            loose[count - 1] = edge;
    }
    if (!count || (listing->type == FAILURE_WARNING && failures.results < 2))
        return;
    if (listing->type == FAILURE_SPEED && count > MOST_LOOSE_PAIRS && harmless &&
        list_port_of_all_slow_pairs(listing, loose[0], count))
        return;
    if (count > MOST_LOOSE_PAIRS || listing->type == FAILURE_UNDER_LOAD) {
        struct finding rail = finding_of(loose[0], PART_RAIL);
        rail.own = failure_graph_total(graph);
        rail.failures = failures;
        add(listing, &rail);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        struct finding pair = finding_of(loose[i], PART_PAIR);
        failure_summary_add(&pair.failures, loose[i]->pair);
        add(listing, &pair);
    }
}

/* The pairs that another search's cable or switch explains are kept from a search, and then left to
 * that finding. */
static void list_all_findings(struct listing *listings, size_t count)
{
    struct proven_routes proven = {0};
    for (size_t i = 0; i < count && count > 1; i++)
        if (listings[i].type != FAILURE_UNDER_LOAD)
            proven_routes_collect(&proven, &listings[i].graph, i);
    for (size_t i = 0; i < count; i++) {
        struct failure_graph *graph = &listings[i].graph;
        for (size_t at = 0; at < graph->edge_count; at++)
            graph->edges[at].explained |=
                proven_routes_explain(&proven, graph, &graph->edges[at], i);
        list_findings(&listings[i]);
    }
    for (size_t i = 0; i < count; i++) {
        struct failure_graph *graph = &listings[i].graph;
        for (struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count;
             edge++) {
            if (!edge->pair->needs_suspect || !proven_routes_explain(&proven, graph, edge, i))
                continue;
            struct suspect *crossed = find_crossed(&listings[i], edge->pair->indexes);
            edge->explained = crossed != NULL;
            if (crossed && listings[i].type != FAILURE_WARNING)
                suspect_count_failures(crossed, &edge->pair->causes, edge->pair->results);
        }
    }
    free(proven.list);
}

static void list_types(const struct fault_isolation *isolation, enum failure_type first,
                       enum failure_type end, struct listing common)
{
    struct listing *listings = NULL;
    size_t count = 0;
    for (common.type = first; common.type < end; common.type++) {
        for (size_t scope = 0; scope < fault_isolation_scopes(isolation); scope++) {
            common.search = fault_isolation_search(isolation, common.type, scope);
            if (common.search->tallies.count)
                *APPEND(listings, count) = common;
        }
    }
    for (size_t i = 0; i < count; i++) {
        failure_graph_init(&listings[i].graph, &listings[i].search->tallies, NULL,
                           common.list->endpoint_count, common.list->rail_count);
        failure_graph_set_leaves(&listings[i].graph, isolation->topology);
    }
    list_all_findings(listings, count);
    for (size_t i = 0; i < count; i++)
        leave_to_other_findings(&listings[i]);
    for (size_t i = 0; i < count; i++) {
        list_ports_with_link_errors(&listings[i]);
        list_what_is_left(&listings[i]);
        blame_clear(&listings[i].blame);
        failure_graph_clear(&listings[i].graph);
    }
    free(listings);
}

void suspect_lists_make(const struct fault_isolation *isolation, struct suspects *suspects,
                        struct suspects *watch)
{
    suspects_copy(suspects, &isolation->certain);
    suspects_copy(watch, &isolation->certain_watch);
    link_findings_list(isolation, suspects, watch);
    list_types(isolation, 0, FAILURE_WARNING,
               (struct listing){.list = suspects, .suspects = suspects, .watch = watch});
    suspects_add_all(suspects, &isolation->counted);
    suspects_add_all(watch, &isolation->counted_watch);
    list_types(isolation, FAILURE_WARNING, FAILURE_TYPES,
               (struct listing){.list = watch, .suspects = suspects, .watch = watch});
    if (isolation->topology) {
        only_uplinks_name(suspects, isolation->topology);
        suspects_join_leaves(suspects, isolation->topology, isolation->tested);
        suspects_join_leaves(watch, isolation->topology, isolation->tested);
    }
    suspects_finish(suspects, isolation->tested);
    suspects_finish(watch, isolation->tested);
}
