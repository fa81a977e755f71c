/* Waiting for rdma_cm's events, each with a deadline, and rejecting requests from outside the case.
 */
#pragma once

#include "rdma/qp_set_state.h"

/* A copy of an event, so that the original can be acknowledged at once: an id with an
 * unacknowledged event can be neither destroyed nor migrated. */
struct cm_event {
    enum rdma_cm_event_type type;
    int status;
    struct rdma_cm_id *id;
    struct rdma_ud_param datagram; /* without its private data */
    uint32_t private_data[3];      /* its first words, in this host's byte order */
};

/* The words of a connection request's private data. The seed keeps other programs out, and the
 * index gives both sides the same numbering. Under AF_IB the kernel reads the first word as its own
 * header, so that one is zero. */
enum {
    GREETING_SEED = 1,
    GREETING_CONNECTION = 2
};

bool cm_open_channel(struct qp_set *qps, struct error *error);
/* Waits for the next event about this case's connections, and fails unless it is of one of the two
 * types. */
bool cm_await(struct qp_set *qps, enum rdma_cm_event_type wanted,
              enum rdma_cm_event_type also_wanted, struct cm_event *event, struct error *error);
/* Sleeps until the first request of a client that must be found, and gives its id to the first
 * connection. */
bool cm_await_client(struct qp_set *qps, struct error *error);
/* Rejects a request whose event has been acknowledged. That fails only if the request is one too
 * many from the case's own untagged client. */
bool cm_reject(const struct qp_set *qps, struct rdma_cm_id *id, struct error *error);
