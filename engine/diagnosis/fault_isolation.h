/* From the results of one case on all its pairs, to the fewest endpoints that explain its failures.
 *
 * An endpoint is confirmed only once it has failed again, in the same role, with another partner
 * that has passed this case in the other role. Roles count, since a port may send well and receive
 * badly. */
#pragma once

#include "diagnosis/suspects.h"

struct pair_failure {
    struct pair pair;
    enum cause cause;
    char *message, *advice;
    int64_t baseline; /* the speed that the pair was compared with, or UNSET */
};

/* How one endpoint has done in this case. */
struct endpoint_history {
    int64_t passes[ENDS], failures[ENDS]; /* by role */
    int kept;                             /* how many of its failures are kept in full */
    enum {
        UNEXAMINED,
        CONFIRMED,
        CLEARED,
        UNDECIDED
    } state;
};

struct fault_isolation {
    struct suspects *suspects;
    /* Runs the case on that pair with no other traffic, against the same baseline as `original`.
     * STATUS_ERROR means that the retest shows nothing. */
    enum status (*retest)(void *context, const struct pair *pair,
                          const struct pair_failure *original);
    void *context;

    struct endpoint_history *histories; /* by endpoint index */
    struct pair_failure *kept;
    size_t failure_count;
    int retests, searches;
};

/* The caller has set the first three members, and zeroed the rest. */
void fault_isolation_open(struct fault_isolation *isolation);
void fault_isolation_note_pass(struct fault_isolation *isolation, const struct pair *pair);
/* For a failure in which neither endpoint reported a local fault. */
void fault_isolation_note_failure(struct fault_isolation *isolation, const struct pair *pair,
                                  const struct error *failure, int64_t baseline);
/* Makes the retests, adds to the suspects, and frees what it holds. */
void fault_isolation_close(struct fault_isolation *isolation);
