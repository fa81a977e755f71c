#include "diagnosis/route_votes.h"

#include <sys/param.h>

bool route_vote_find_parts(struct route_vote *vote, const struct topology *topology, size_t server,
                           size_t client)
{
    const size_t ends[ENDS] = {server, client};
    struct route_parts *parts = &vote->parts;
    parts->count = 0;
    if (!topology_in_one_subnet(topology, server, client))
        return false;
    for (int role = 0; role < ENDS; role++) {
        struct fabric_path path =
            topology_path(topology, (struct flow_key){ends[!role], .to = ends[role]});
        if (path.state != PATH_KNOWN)
            return false;
        for (int i = 0; i < path.link_count; i++)
            parts->list[parts->count++] = ENDS * path.links[i] + role;
        parts->list[parts->count++] =
            (int)(ENDS * (topology_link_count(topology) + ends[role])) + role;
    }
    size_t a = (size_t)topology->leaves[server], b = (size_t)topology->leaves[client];
    vote->leaves = MIN(a, b) * topology->switch_count + MAX(a, b);
    return true;
}

/* By node. No link explains that, so the port would lend its failures to every link that it uses.
 */
static bool *find_failing_under_own_leaf(const struct failure_graph *graph)
{
    bool *fails = xcalloc(graph->node_count, sizeof(bool));
    for (const struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count;
         edge++)
        for (int end = 0;
             end < ENDS && edge->tally.failures && edge->ends[0]->leaf == edge->ends[1]->leaf;
             end++)
            fails[edge->ends[end] - graph->nodes] |= edge->ends[end]->stands_out;
    return fails;
}

struct route_votes route_votes_collect(const struct failure_graph *graph)
{
    struct route_votes votes = {0};
    bool *is_bad = find_failing_under_own_leaf(graph);
    for (struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        if (edge->explained || (edge->tally.failures && !edge->pair->is_firm) ||
            is_bad[edge->ends[0] - graph->nodes] || is_bad[edge->ends[1] - graph->nodes])
            continue;
        for (int server = 0; server < ENDS; server++) {
            struct route_vote vote = {edge, .tally = edge->pair->served_by[server]};
            if (!vote.tally.trials ||
                !route_vote_find_parts(&vote, graph->topology, edge->ends[server]->index,
                                       edge->ends[!server]->index))
                continue;
            *APPEND(votes.list, votes.count) = vote;
            votes.all = tally_plus(votes.all, vote.tally);
        }
    }
    free(is_bad);
    return votes;
}

bool route_part_is_at(const struct topology *topology, int part, struct routed_place place)
{
    int link = route_part_link(topology, part);
    return link != NO_LINK &&
           (place.kind == AT_SWITCH
                ? link_touches(topology, link, place.number)
                : (place.kind == AT_CABLE ? link_cable(link) : link) == place.number);
}

bool route_vote_crosses(const struct topology *topology, const struct route_vote *vote,
                        struct routed_place place)
{
    for (int at = 0; at < vote->parts.count; at++)
        if (route_part_is_at(topology, vote->parts.list[at], place))
            return true;
    return false;
}
