/* One search's trials on InfiniBand, each with the parts that the forwarding tables put on its
 * ways. */
#pragma once

#include "diagnosis/failure_graph.h"

/* A fault may strike one direction only. So a part is a link on the way to the server, or on the
 * way to the client; or a port in one role. */
struct route_parts {
    int list[ENDS * (MOST_PATH_LINKS + 1)];
    int count;
};

/* The trials of one pair in one pair of roles. */
struct route_vote {
    struct graph_edge *edge;
    struct tally tally;
    struct route_parts parts;
    size_t leaves; /* a number for the two leaves, whichever has the server */
};

struct route_votes {
    struct route_vote *list; /* the caller frees it */
    size_t count;
    struct tally all;
};

struct routed_place {
    enum {
        AT_CABLE,
        AT_LINK,
        AT_SWITCH
    } kind;
    int number;
};

/* Negative for a switch. */
static inline int routed_place_cable(struct routed_place place)
{
    return place.kind == AT_CABLE  ? place.number
           : place.kind == AT_LINK ? link_cable(place.number)
                                   : -1;
}

static inline size_t route_part_count(const struct topology *topology)
{
    return ENDS * (topology_link_count(topology) + topology->endpoint_count);
}

/* NO_LINK for a port. */
static inline int route_part_link(const struct topology *topology, int part)
{
    return (size_t)part < ENDS * topology_link_count(topology) ? part / ENDS : NO_LINK;
}

/* False unless both ways are known. It leaves the edge and the tally alone. */
bool route_vote_find_parts(struct route_vote *vote, const struct topology *topology, size_t server,
                           size_t client);
/* Of the edges that are not explained. A pair that may only have met other traffic has no vote: the
 * tables also tell which pairs share a healthy cable. Nor has a port that stands out, and fails
 * under its own leaf. */
struct route_votes route_votes_collect(const struct failure_graph *graph);
bool route_part_is_at(const struct topology *topology, int part, struct routed_place place);
bool route_vote_crosses(const struct topology *topology, const struct route_vote *vote,
                        struct routed_place place);
