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
struct record {
    int64_t passes[ENDS], failures[ENDS]; /* by role */
    int pair_failures;                    /* that are kept */
    enum {
        UNEXAMINED,
        GUILTY,
        CLEARED,
        UNDECIDED
    } finding;
};

struct fault_isolation {
    struct suspects *suspects;
    /* Runs the case on that pair alone, and judges it as `like` was. STATUS_ERROR tells nothing. */
    enum status (*check)(void *context, const struct pair *pair, const struct pair_failure *like);
    void *context;

    struct record *records;
    struct pair_failure *pair_failures;
    size_t pair_failure_count;
    int checks, searches;
};

/* Once the first three members are set, and the rest zeroed. */
void fault_isolation_open(struct fault_isolation *fault_isolation);
void fault_isolation_note_pass(struct fault_isolation *fault_isolation, const struct pair *pair);
/* A failure that neither end has owned up to. */
void fault_isolation_note_failure(struct fault_isolation *fault_isolation, const struct pair *pair,
                                  const struct error *failure, int64_t baseline);
/* Makes its checks, adds to the suspects, and frees what it holds. */
void fault_isolation_close(struct fault_isolation *fault_isolation);
