/* What the files that use rdma_cm for a link share. */
#pragma once

#include "rdma/qp_set_state.h"

/* Requests under way at once: few enough for the server's backlog and its management queue. */
enum {
    CM_IN_FLIGHT = 32
};

/* A copy, so that the event can be acknowledged at once: an id with one outstanding can be neither
 * destroyed nor migrated. */
struct cm_event {
    enum rdma_cm_event_type type;
    int status;
    struct rdma_cm_id *id;
    struct rdma_ud_param datagram; /* without its private data */
    uint32_t private_data[3];      /* the start of the private data, in this host's order */
};

/* The words of a request. They keep strangers out, and give both sides the same numbering. Under
 * AF_IB the kernel reads the first as its own header, so that one is zero. */
enum {
    GREETING_SEED = 1,
    GREETING_CONNECTION = 2
};

/* Something that is done to every connection, and the event that ends it. */
struct cm_step {
    enum metric_id metric;
    bool (*start)(struct qp_set *qps, struct connection *connection, struct error *error);
    const char *awaited; /* "connection"; NULL for a step that is over when start() returns */
    enum rdma_cm_event_type event;
    /* May be NULL. */
    bool (*finish)(struct qp_set *qps, const struct cm_event *event, struct error *error);
};

/* cm_events.c */
bool cm_open_channel(struct qp_set *qps, struct error *error);
/* The next event that is about this case's connections, which must be of this type or that. */
bool cm_await(struct qp_set *qps, enum rdma_cm_event_type wanted,
              enum rdma_cm_event_type also_wanted, struct cm_event *event, struct error *error);
/* Sleeps until a stock client's first request, which it gives to the first connection. */
bool cm_await_client(struct qp_set *qps, struct error *error);
bool cm_run_step(struct qp_set *qps, const struct cm_step *step, struct error *error);

/* cm_ids.c: opens the channel, and binds the anchor. */
bool cm_bind(struct qp_set *qps, struct error *error);
/* The same, and creates the link's queues on its device. */
bool cm_prepare(struct qp_set *qps, struct error *error);
bool cm_check_device(const struct qp_set *qps, const struct rdma_cm_id *id, struct error *error);
bool cm_set_option(struct rdma_cm_id *id, int option, int64_t value, const char *action,
                   struct error *error);
/* Points a connection's datagrams where rdma_cm says. */
bool cm_set_datagram_destination(struct qp_set *qps, struct connection *connection,
                                 const struct rdma_ud_param *where, struct error *error);
extern const struct cm_step cm_step_create_id, cm_step_bind;
