/* How many round trips a ping-pong makes. With a `count`, it is that. With a `duration`, the sides
 * agree on one batch of round trips after another, outside any time that is measured. */
#pragma once

#include "model/peers.h"

/* Ready for use when zeroed. */
struct round_trip_goal {
    int64_t count; /* round trips since the start */
    bool over;
    int64_t since;
};

/* Raises the count, or sets `over`. Every side calls it at the start, and whenever it has reached
 * the count. */
bool round_trip_goal_extend(struct round_trip_goal *goal, const struct side *side,
                            struct error *error);
