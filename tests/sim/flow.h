/* The messages of one connection in one direction, as a fluid. Its speed is constant between two
 * events of the network, and what the faults do to its packets is drawn by chance. */
#pragma once

#include "sim/effects.h"
#include "sim/random.h"
#include "sim/traffic.h"

enum sim_flow_state {
    SIM_FLOWING,
    SIM_FINISHED,
    SIM_CORRUPTED,        /* its receiver found wrong bytes */
    SIM_CREDIT_CORRUPTED, /* its sender did, in a grant of room */
    SIM_RETRIES_EXCEEDED,
    SIM_TIMED_OUT
};

struct sim_flow {
    /* Its owner sets these, and then calls sim_flow_start(). */
    const struct sim_world *world;
    const struct sim_traffic *traffic;
    int sender, receiver; /* sides */
    struct sim_path path, back;
    struct sim_random random;
    double pace; /* the part of its share that it uses */

    enum sim_flow_state state;
    int64_t started_at, ended_at;
    double done;               /* messages */
    int64_t lost, retransmits; /* messages that stay lost; packets that were sent again */
    double waited;             /* nanoseconds spent on losses */

    struct sim_demand demand;
    struct sim_effects out, acks;
    double wait_per_message;
    double corrupt_at, bad_credit_at, broken_at; /* the message with which that will happen */
    bool blocked;       /* nothing gets through, and it waits for an acknowledgement */
    int64_t stalled_at; /* SIM_NEVER while it moves */
};

void sim_flow_start(struct sim_flow *flow, int64_t now);
void sim_flow_clear(struct sim_flow *flow);
/* Works out anew what the faults do to it. With `orphaned`, its other end is gone. */
void sim_flow_assess(struct sim_flow *flow, bool orphaned, int64_t now);
/* To be called once its demand has a new rate. */
void sim_flow_take_rate(struct sim_flow *flow, int64_t now);
/* When it will end, if nothing changes. */
int64_t sim_flow_next_event(const struct sim_flow *flow, int64_t now);
void sim_flow_advance(struct sim_flow *flow, int64_t from, int64_t to);
/* The side that posts the requests, and so waits for their acknowledgements. */
int sim_flow_requester(const struct sim_flow *flow);
