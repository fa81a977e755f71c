/* Who talks to whom. Pairs that share no endpoint run together, as a round. */
#pragma once

#include "model/job.h"
#include "plan/rails.h"

struct pair {
    struct endpoint ends[ENDS];
    int round; /* from 0 */
};

/* The pairs are in the order of their rounds. */
struct pairing {
    struct pair *pairs;
    size_t count;
};

/* A dead endpoint keeps the pair that it would have had, so ids stay the same from night to night;
 * its partner gets another pair as well, with a live endpoint. */
void pairing_make(struct pairing *pairing, const struct rails *rails, enum pairs pattern);
/* How many pairs from `start` on are in the same round. */
size_t pairing_round_length(const struct pairing *pairing, size_t start);
void pairing_clear(struct pairing *pairing);
