/* From the results of one case on all its pairs, to the fewest endpoints that explain its failures.
 *
 * An endpoint is named only once it has failed again, in the same role, with another partner that
 * has passed this case in the other role. Roles count, since a port may send well and receive
 * badly. */
#pragma once

#include "diagnosis/suspects.h"

struct pair_failure {
    struct pair pair;
    enum cause cause;
    char *message, *advice;
    int64_t baseline; /* the speed that it was held to */
};

/* What is known of one seat. */
struct endpoint_history {
    int64_t passes[ENDS], failures[ENDS]; /* by role */
    int kept;                             /* that are kept */
    enum {
        UNEXAMINED,
        CONFIRMED,
        CLEARED,
        UNDECIDED
    } state;
};

struct fault_isolation {
    struct suspects *suspects;
    /* Runs the case on that pair alone, and judges it as `original` was. STATUS_ERROR tells
     * nothing. */
    enum status (*retest)(void *context, const struct pair *pair,
                          const struct pair_failure *original);
    void *context;

    struct endpoint_history *histories;
    struct pair_failure *kept;
    size_t failure_count;
    int retests, searches;
};

/* Once the first three members are set, and the rest zeroed. */
void fault_isolation_open(struct fault_isolation *isolation);
void fault_isolation_note_pass(struct fault_isolation *isolation, const struct pair *pair);
/* A failure that neither end has owned up to. */
void fault_isolation_note_failure(struct fault_isolation *isolation, const struct pair *pair,
                                  const struct error *failure, int64_t baseline);
/* Makes its checks, adds to the suspects, and frees what it holds. */
void fault_isolation_close(struct fault_isolation *isolation);
