/* Fault isolation: it collects each case's trials, confirms the ports that they prove to be bad,
 * and asks for rounds of retests until the evidence decides or the budget is spent. */
#pragma once

#include "diagnosis/fault_isolation_state.h"
#include "diagnosis/retest_plan.h"

/* It borrows the endpoints, which are in the order of their indexes. */
void fault_isolation_init(struct fault_isolation *isolation, const struct endpoint *endpoints,
                          size_t endpoint_count, size_t rail_count);
void fault_isolation_clear(struct fault_isolation *isolation);
/* Leaves `counted` and `counted_watch` empty and ready for use. */
void fault_isolation_forget_counted(struct fault_isolation *isolation);

void fault_isolation_begin_case(struct fault_isolation *isolation);
/* `failure` is read only if the trial failed. */
void fault_isolation_note(struct fault_isolation *isolation, const struct trial *trial,
                          const struct error *failure);
/* Between cases too. */
void fault_isolation_note_local_fault(struct fault_isolation *isolation, size_t index,
                                      const struct error *fault, int results);

/* For a port whose own facts explain why it is slow. */
void fault_isolation_note_degraded(struct fault_isolation *isolation, size_t index,
                                   const struct error *why, int results, bool confirmed);

/* Puts the port on the watch list, for one more result. */
void fault_isolation_watch_port(struct fault_isolation *isolation, size_t index,
                                const struct error *why);

/* Which ports the retests of a case may use. */
struct retest_rules {
    const bool *spare;     /* by endpoint index: it may be a partner, though it had no result */
    const bool *known_bad; /* by endpoint index: --known-failures lists it */
    bool has_listed_pairs;
    bool may_avoid_links; /* the pairs that a link failed may run again, on other labels */
};

/* Call it once the case's results are noted, and again after each round's retests are, until it
 * returns false. The caller frees the round's pairs, and may stop at any call. */
bool fault_isolation_next_round(struct fault_isolation *isolation, const struct retest_rules *rules,
                                struct retest_round *round);
void fault_isolation_end_case(struct fault_isolation *isolation);
