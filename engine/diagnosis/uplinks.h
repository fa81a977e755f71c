/* Finds the leaves that have fewer uplinks than their like. Routes avoid a cable that is down, so
 * no flow fails for it, and only this count shows it. A subnet of InfiniBand shows all its cables,
 * so there the spines are compared likewise, as the leaves of their cores. */
#pragma once

#include "diagnosis/topology.h"

struct short_leaf {
    int leaf;         /* its number among the switches */
    int usual;        /* the uplinks of its like: the leaves that share its spines */
    int like, others; /* how many of those have at least that many, and how many there are */
    /* It lacks a third or more, evenly from all its spines, as hardly a fault does. And it has as
     * many fewer ports, or most leaves are as it is. */
    bool may_be_meant;
};

struct short_leaves {
    struct short_leaf *list; /* the caller frees it */
    size_t count;
};

/* It takes each leaf's uplinks as they were seen, so the caller must know that none was missed. */
struct short_leaves uplinks_find_missing(const struct topology *topology);
/* "leaf2 has 3 uplinks, where 7 of the 7 other leaves under its spines have 4". The caller frees
 * it. */
char *short_leaf_describe(const struct topology *topology,
                          const struct short_leaf *leaf) NEVER_NULL;
/* "uplinks/leaf2/3-of-4": it changes if a further uplink goes. The caller frees it. */
char *short_leaf_id(const struct topology *topology, const struct short_leaf *leaf) NEVER_NULL;
const char *short_leaf_advice(void);
