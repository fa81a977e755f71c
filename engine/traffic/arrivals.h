/* Which of a stream's numbered messages have arrived, where they may come late or never. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Far more than are ever in flight: a message that is later than this is stale. */
enum {
    ARRIVALS_REMEMBERED = 4096
};

/* Ready for use when zeroed. */
struct arrivals {
    int64_t next; /* one past the highest so far */
    uint64_t seen[ARRIVALS_REMEMBERED / 64];
};

/* Fails with CAUSE_DATA_CORRUPTION for a duplicate or a stale message. */
bool arrivals_note(struct arrivals *arrivals, int64_t sequence, struct error *error);
