#include "traffic/loss.h"

#include <sys/param.h>

#include "base/clock.h"

enum {
    SLOWEST_NS_PER_BYTE = 200, /* 40 Mb/s, which even an emulated wire carries */
    TRIES_ON_A_SILENT_PATH = 8,
    /* So many in a row are not lost by chance, at any rate of loss that a user would allow. */
    LOST_BEYOND_CHANCE = 16
};

int64_t loss_wait(enum loss_stage stage, int64_t size, int64_t longest)
{
    static const int64_t waits[] = {
        [LOSS_STALL] = 100 * MILLISECOND, [LOSS_RECHECK] = 25 * MILLISECOND, [LOSS_FINAL] = SECOND};
    return MIN(waits[stage] + size * SLOWEST_NS_PER_BYTE, longest);
}

bool loss_has_stalled(struct loss_progress *progress, int64_t count, int64_t now, int64_t timeout)
{
    if (count > progress->count)
        *progress = (struct loss_progress){count, now};
    return now - progress->grew_at >= timeout;
}

bool loss_is_over_limit(const struct loss_counts *counts, int64_t allowed)
{
    int64_t missing = counts->due - counts->received;
    return missing > allowed &&
           (counts->received > 0 || missing >= TRIES_ON_A_SILENT_PATH || counts->all_sent);
}

/* To miss more than `depth` in a row, a connection must lose everything in flight, and lose more
 * after the stall. */
bool loss_connection_has_died(int64_t reached, int64_t sent, int64_t depth)
{
    int64_t missed = sent - reached;
    return reached > 0 && missed > depth && missed >= LOST_BEYOND_CHANCE;
}
