/* How many round trips a ping-pong makes: its count; or for a duration, batches that the sides
 * agree on between them, outside any time that is measured. */
#pragma once

#include "model/peers.h"

/* Ready for use when zeroed. */
struct pace {
    int64_t goal; /* from the start */
    bool over;
    int64_t since;
};

/* Every side calls it at the start and whenever it has reached the goal. */
bool pace_extend(struct pace *pace, const struct side *side, struct error *error);
