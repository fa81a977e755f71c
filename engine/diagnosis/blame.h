/* The search for the fewest parts that explain one type of failure, and that the passes do not
 * clear. Each part that is found explains the pairs that cross it, and the search goes on with the
 * others: first ports that are proven, then the cables and switches of InfiniBand, groups, ports
 * that are only likely, and single pairs.
 */
#pragma once

#include "diagnosis/blame_ports.h"
#include "diagnosis/blame_routes.h"

enum part_kind {
    PART_PORT,
    PART_HOST,
    PART_LINK,
    PART_SWITCH,
    PART_GROUP,
    PART_PAIR,
    PART_RAIL,
    PART_KINDS
};

/* Endpoint indexes, in rising order. */
struct endpoint_set {
    size_t *indexes;
    size_t count;
};

struct finding {
    enum part_kind kind;
    struct endpoint_set sets[ENDS]; /* a port has only the first */
    struct tally own, retests;      /* the trials that cross it */
    struct tally rest;              /* those that it was compared with */
    struct failure_summary failures;
    bool pass_with_others; /* of a pair: both its ports do */
                           /* Of a port: */
    int partners;          /* with which it failed */
    size_t alike;          /* the other ports that stand out with it */
    bool proven;
    enum {
        BY_TRIALS,
        BY_COUNTERS,    /* it counted link errors, which is all that points to it */
        BY_SLOW_RESULTS /* it is in all of them, though other pairs are slow beside each other too
                         */
    } grounds;
    /* Of a link or a switch, whose first set has one port of a failed pair, and whose `partners`
     * are those pairs: */
    int part;
    bool both_directions;
    struct phrase twin; /* a cable that is as likely; or empty */
};

struct blame {
    struct finding *findings;
    size_t count;
    struct port_ranking ranking; /* of the pairs that no group explains */
    struct route_evidence route; /* of the first place that is not proven, if any */
};

/* Marks the graph's edges that the findings explain. If a port is proven, the search ends there:
 * the caller takes the port out of the evidence, and searches again. */
void blame_search(struct failure_graph *graph, struct blame *blame);
void blame_clear(struct blame *blame);

const char *part_kind_name(enum part_kind kind);
bool endpoint_set_has(const struct endpoint_set *set, size_t index);
