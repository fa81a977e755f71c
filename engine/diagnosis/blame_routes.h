/* On InfiniBand: the cable or the switch whose routes the failed pairs share, and whether that is
 * proven. docs/infiniband.md gives the rules and their reasons. */
#pragma once

#include "diagnosis/route_votes.h"

enum {
    MOST_TWIN_CABLES = 3
};

/* Ready for use when zeroed. */
struct route_evidence {
    struct routed_place place;
    struct tally own, retests, rest;
    int failed_pairs;
    bool leads;  /* it has all the failures; or most, and a quarter of its trials fail */
    bool likely; /* enough to be named */
    bool proven;
    /* The other cables that all its failed pairs cross, and that no pair clears. */
    int twins[MOST_TWIN_CABLES], twin_count;

    /* What further trials should avoid it by; NULL if there is no such place. */
    bool *wanted;    /* by part: a failed pair has it, and it is not cleared */
    bool *is_struck; /* by a vote's `leaves`: a pair between them has failed there */
};

/* Goes by the edges that are not explained. False if no failed pair crosses a link. */
bool blame_routes(const struct failure_graph *graph, struct route_evidence *evidence);
void route_evidence_clear(struct route_evidence *evidence);
