/* The numbered, checked messages of a link. It keeps the counts and the receive queues full, so
 * that a traffic loop only decides who sends when.
 *
 * Message n of a connection is sent from slot n modulo the length of its ring. Where a queue's
 * messages come from one sender and in order, they land in such a ring too, however many receives
 * are posted. Elsewhere any posted receive may be the next to fill, so each has a slot of its own.
 */
#pragma once

#include "rdma/qp_types.h"
#include "traffic/arrivals.h"

/* Messages so far. */
struct tx_stream {
    int64_t filled, sent, completed;
    int64_t number_offset; /* a message's number, less its place among those that were sent */
    uint64_t key;
};

struct rx_stream {
    int64_t arrived;
    uint64_t key;
};

struct rx_queue {
    int64_t posted;
    uint32_t spare; /* the slot that is not posted, where each has its own */
};

struct flow {
    const struct side *side;
    struct qp_set *qps;
    struct qp_set_layout layout;
    struct tx_stream *tx_streams; /* by connection; NULL on a side that only receives */
    struct rx_stream *rx_streams;
    struct arrivals *arrivals;  /* by lane, on a lossy link */
    struct rx_queue *rx_queues; /* by queue */
    bool ordered;
    uint32_t ring, rx_slots, first_rx_slot;
    int64_t count; /* messages on each connection and lane */
    size_t size;
    int64_t sending; /* sends that have not completed */
};

/* Whether such a link's receives share a ring of slots. */
bool flow_is_ordered(const struct qp_set_spec *granted);
/* At most `ring` messages of a connection are in use at once. Posts the receives. The flow is
 * zeroed, and needs flow_close() even after a failure. */
bool flow_open(struct flow *flow, const struct side *side, struct qp_set *qps, uint32_t ring,
               struct error *error);
void flow_close(struct flow *flow);

/* Writes the next message, whose slot must be free; sends the oldest that is written. */
void flow_fill(struct flow *flow, uint32_t connection);
bool flow_send(struct flow *flow, uint32_t connection, struct error *error);
/* On a lossy link: gives the next message to be sent that number. It may need writing again. */
void flow_renumber(struct flow *flow, uint32_t connection, int64_t number);
/* Waits for a completion and counts it; an arrival gets its sequence. While a send is outstanding,
 * patience does not run out. A failure says what was awaited. */
bool flow_wait(struct flow *flow, int64_t timeout, struct completion *completion,
               struct error *error);

/* Each arrival needs both before the next wait. A restock may come first only if the ring has room
 * for another message. */
bool flow_verify(struct flow *flow, const struct completion *arrival, struct error *error);
bool flow_repost(struct flow *flow, const struct completion *arrival, struct error *error);
/* Waits, and does both for an arrival. */
bool flow_process(struct flow *flow, int64_t timeout, struct completion *completion,
                  struct error *error);
/* Takes until nothing has come for `timeout`. `context` is the flow. */
bool flow_drain(void *context, int64_t timeout, struct error *error);

/* Once the sides have met after their last messages: checks that no more came, and disconnects. */
bool flow_finish(struct flow *flow, struct error *error);
