/* Recording which of a connection's numbered messages have arrived, on a transport where they may
 * come late, twice or never. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* How many sequence numbers are remembered: far more than are ever in flight. A message from before
 * those is stale. */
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
