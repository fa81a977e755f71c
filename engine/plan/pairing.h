/* Who talks to whom. Pairs that share no endpoint run together, as a round; so do those of an
 * incast. */
#pragma once

#include "model/pair.h"
#include "plan/rails.h"

struct pairing_rule {
    enum pairs pattern;
    enum rails_mode mode;
    /* If not NULL, these in place of the pattern's: see pair_list.h. `names` has their hosts. */
    const cJSON *listed;
    const struct host_list *names;
};

struct pairing {
    size_t rounds;
    int64_t count; /* of all rounds' pairs */

    const struct rails *rails;
    struct pairing_rule rule;
    /* In the order of their rounds. Under `all` there are too many, so it has one round's only. */
    struct pair *pairs;
    size_t stored;
};

/* A dead endpoint keeps the pair that it would have had, so ids stay the same from night to night;
 * its partner gets another pair as well, with a live endpoint. So does that of an excluded one. */
void pairing_make(struct pairing *pairing, const struct rails *rails, struct pairing_rule rule);
/* The pairs last until the next call. There may be none. */
const struct pair *pairing_round(struct pairing *pairing, size_t round, size_t *count);
void pairing_clear(struct pairing *pairing);

static inline const struct endpoint *rails_endpoint(const struct rails *rails, size_t index)
{
    return &rails->list[index % rails->count].members[index / rails->count];
}
