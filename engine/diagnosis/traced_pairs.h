/* Pairs with the flow labels that were traced on each, from which a case's labels are chosen. A
 * pair's labels are a sequence that follows from the seed and its two ports, so a count tells which
 * were traced, and a later case finds them in the topology. */
#pragma once

#include "diagnosis/topology.h"

struct traced_pair {
    size_t ends[ENDS]; /* endpoint indexes */
    size_t round;
    int traced;        /* the first so many of its labels */
    int wanted;        /* a planner raises it above `traced` to ask for more */
    bool started_over; /* since its labels turned out not to have been traced */
    bool is_extra;     /* it is run only if no other pair can do what it does */
    bool is_excused;   /* a known failure, whose flows prove nothing */
};

/* Its user owns the list. */
struct traced_pairs {
    const struct topology *topology;
    uint32_t class, seed;
    struct traced_pair *list;
    size_t count;
};

/* Both flows of one label on one pair. */
struct traced_connection {
    /* By the end that sends: its links, with NO_LINK for one that is not known. */
    int links[ENDS][MOST_PATH_LINKS];
    uint8_t link_count[ENDS];
    bool is_traced;
    bool is_hidden; /* not all of its path is known, or it does not hold still */
    bool vanishes;  /* one of its traces did */
};

/* The label with that number, from 0. None comes twice among the first 16,383. */
uint16_t traced_pair_label(const struct traced_pairs *pairs, const struct traced_pair *pair,
                           int number);
struct traced_connection traced_pair_connection(const struct traced_pairs *pairs,
                                                const struct traced_pair *pair, int number);
/* Whether both of its ports are known to be on one leaf. */
bool traced_pair_is_local(const struct traced_pairs *pairs, const struct traced_pair *pair);
/* The switch whose uplink the link at that place of a path is: on the way up the one that it
 * leaves, and on the way down the one that it enters. */
int path_lower_switch(const struct topology *topology, int link, int place, int link_count);
