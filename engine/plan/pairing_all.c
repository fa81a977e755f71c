/* All pairs, of which only one round at a time is computed. */
#include <sys/param.h>

#include "plan/pairing_private.h"

/* Past this, pairs that coincide because ports are missing are not taken out of the count. */
enum {
    MOST_COUNTED = 1000000
};

/* A round robin: the hosts stand in a circle, and one more in its middle if their number is even.
 */
static size_t circle_of(const struct pairing *pairing)
{
    return (pairing->rails->host_count - 1) | 1;
}

void pairing_compute_round(struct pairing *pairing, size_t round)
{
    size_t rails = pairing->rails->count, circle = circle_of(pairing), turn = round % circle,
           shift = first_shift(pairing) + round / circle;
    free(pairing->pairs);
    pairing->pairs = NULL;
    pairing->stored = 0;
    for (size_t i = circle == pairing->rails->host_count; i <= circle / 2; i++) {
        size_t one = (turn + i) % circle, other = i ? (turn + circle - i) % circle : circle;
        /* So that each host serves about half of its partners. */
        size_t server = (one + other) % 2 ? MIN(one, other) : MAX(one, other);
        for (size_t rail = 0; rail < rails; rail++)
            pairing_add(pairing, index_of(pairing, server, rail),
                        index_of(pairing, one + other - server, (rail + shift) % rails));
    }
}

/* Ordered pairs, of different hosts. */
static int64_t count_between(const struct rails *rails, const struct rail *one,
                             const struct rail *other)
{
    int64_t on_one = 0, on_other = 0, on_both = 0;
    for (size_t host = 0; host < rails->host_count; host++) {
        on_one += !one->left_out[host];
        on_other += !other->left_out[host];
        on_both += !one->left_out[host] && !other->left_out[host];
    }
    return on_one * on_other - on_both;
}

void pairing_count_all(struct pairing *pairing)
{
    const struct rails *rails = pairing->rails;
    pairing->rounds = circle_of(pairing) * (shifts_end(pairing) - first_shift(pairing));
    for (size_t one = 0; one < rails->count; one++)
        for (size_t other = 0; other < rails->count; other++)
            if (mode_allows(pairing, one, other))
                pairing->count += count_between(rails, &rails->list[one], &rails->list[other]);
    pairing->count /= 2;
    if (pairing->count > MOST_COUNTED)
        return;
    pairing->count = 0;
    for (size_t round = 0; round < pairing->rounds; round++) {
        pairing_compute_round(pairing, round);
        pairing->count += (int64_t)pairing->stored;
    }
}
