/* The numbered, checked messages of a link. It keeps the counts, so that a traffic loop only
 * decides who sends when.
 *
 * Each connection has a ring of slots for sending and one for receiving: message n uses slot n
 * modulo the ring's length. */
#pragma once

#include "rdma/link.h"

/* Messages so far on one connection. */
struct lane {
    int64_t filled, sent, completed;   /* outgoing */
    int64_t posted, arrived, verified; /* incoming */
    uint64_t outgoing, incoming;       /* the two streams of the pattern */
};

struct flow {
    const struct side *side;
    struct link *link;
    struct lane *lanes;
    uint32_t connections, ring;
    int64_t count; /* messages in each direction of each connection */
    size_t size;
};

/* The flow is zeroed, and needs flow_close() even after a failure. */
bool flow_open(struct flow *flow, const struct side *side, struct link *link, uint32_t ring,
               struct error *error);
void flow_close(struct flow *flow);

/* Posts receives until `total` have been posted on the connection since its start. */
bool flow_post_until(struct flow *flow, uint32_t connection, int64_t total, struct error *error);
/* Writes the next message, whose slot must be free; sends the oldest that is written. */
void flow_fill(struct flow *flow, uint32_t connection);
bool flow_send(struct flow *flow, uint32_t connection, struct error *error);
/* Waits for a completion and counts it. A failure says what was outstanding. */
bool flow_wait(struct flow *flow, struct completion *completion, struct error *error);
/* Compares the oldest message that has arrived and has not been compared. */
bool flow_verify(struct flow *flow, uint32_t connection, struct error *error);
