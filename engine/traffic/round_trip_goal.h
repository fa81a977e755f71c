/* How many round trips a ping-pong makes: its count; or for a duration, batches that the sides
 * agree on between them, outside any time that is measured. */
#pragma once

#include "model/peers.h"

/* Ready for use when zeroed. */
struct round_trip_goal {
    int64_t count; /* from the start */
    bool over;
    int64_t since;
};

/* Every side calls it at the start and whenever it has reached the goal. */
bool round_trip_goal_extend(struct round_trip_goal *goal, const struct side *side,
                            struct error *error);
