#include "traffic/arrivals.h"

#include <inttypes.h>
#include <sys/param.h>

static uint64_t *word_of(struct arrivals *arrivals, int64_t sequence)
{
    return &arrivals->seen[sequence % ARRIVALS_REMEMBERED / 64];
}

static uint64_t bit_of(int64_t sequence)
{
    return UINT64_C(1) << sequence % 64;
}

bool arrivals_note(struct arrivals *arrivals, int64_t sequence, struct error *error)
{
    if (sequence < arrivals->next - ARRIVALS_REMEMBERED)
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION, "it arrived after message %" PRId64,
                       arrivals->next);
    if (sequence < arrivals->next && (*word_of(arrivals, sequence) & bit_of(sequence)))
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION, "it arrived twice");
    for (int64_t gap = MAX(arrivals->next, sequence - ARRIVALS_REMEMBERED); gap < sequence; gap++)
        *word_of(arrivals, gap) &= ~bit_of(gap);
    *word_of(arrivals, sequence) |= bit_of(sequence);
    arrivals->next = MAX(arrivals->next, sequence + 1);
    return true;
}
