/* All the flows of one case on one pair, from the start of its traffic to its end or its first
 * failure. */
#pragma once

#include <event2/event.h>

#include "sim/flow.h"

struct sim_transfer {
    const struct sim_world *world;
    struct sim_traffic traffic;
    struct sim_port *ports[ENDS];
    /* For each client and connection: the leader's flow, then the other side's if it sends. */
    struct sim_flow *flows;
    size_t flow_count;

    bool orphaned; /* a side has left */
    bool over;
    int failed_side; /* or -1 */
    struct error error;
    enum symptom symptom;
    struct event *on_end; /* a timer of its owner's, set once it is over */
};

struct sim_transfer *sim_transfer_new(const struct sim_world *world,
                                      const struct sim_traffic *traffic,
                                      struct sim_port *const ports[ENDS], uint64_t seed,
                                      struct event *on_end) NEVER_NULL;
void sim_transfer_free(struct sim_transfer *transfer);

/* Works out anew what the faults do to it. */
void sim_transfer_assess(struct sim_transfer *transfer, int64_t now);
/* Returns whether a flow has ended. */
bool sim_transfer_advance(struct sim_transfer *transfer, int64_t from, int64_t to);
bool sim_transfer_is_moving(const struct sim_transfer *transfer);
