/* Chooses the pairs of one round of retests. All usable ports of the rail take part, so that each
 * doubtful port is compared with the others at the same time and under the same load. */
#pragma once

#include "diagnosis/blame.h"

struct retest_pair {
    size_t indexes[ENDS]; /* the server, then the client */
    bool alone_if_slow;   /* it must then run once more, with no other traffic */
    bool must_avoid;      /* it tells nothing unless its labels avoid the bad links */
};

/* Ready for use when zeroed. */
struct retest_round {
    struct retest_pair *pairs;
    size_t count;
};

/* Adds to the round. `number` counts the search's rounds, and varies the pairs. */
void retest_plan(const struct failure_graph *graph, const struct blame *blame, int number,
                 struct retest_round *round);
