/* The transfers that are under way. It moves them from one event to the next, where an event is a
 * flow or a fault that begins or ends, and shares out the capacities anew after each. */
#pragma once

#include "sim/transfer.h"

/* Ready for use with only its world set. It holds nothing while there is no transfer. */
struct sim_network {
    const struct sim_world *world;
    struct sim_transfer **transfers;
    size_t count;
    int64_t time; /* to which they have been moved */
    bool stale;   /* their rates are */
    struct event *timer;
};

/* The transfer stays its caller's, who removes it before freeing it. */
void sim_network_add(struct sim_network *network, struct sim_transfer *transfer);
/* Brings its figures up to date, and takes it that one of its sides is gone. */
void sim_network_orphan(struct sim_network *network, struct sim_transfer *transfer);
void sim_network_remove(struct sim_network *network, const struct sim_transfer *transfer);
