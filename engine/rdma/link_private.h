/* What the files that make up a link share. */
#pragma once

#include <rdma/rdma_cma.h>

#include "rdma/device.h"
#include "rdma/link.h"
#include "rdma/memory.h"

enum {
    POLL_BATCH = 32,
    HOP_LIMIT = 64
};

struct connection {
    struct ibv_qp *qp;
    struct rdma_cm_id *id;
};

struct link {
    const struct side *side;
    struct link_spec spec;
    uint32_t message_size;

    struct ibv_context *context; /* librdmacm's own under SETUP_CM */
    struct ibv_port_attr port;
    struct ibv_pd *pd;
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    bool armed;
    struct memory memory;
    struct connection *connections;

    struct rdma_event_channel *cm_channel, *first_cm_channel;
    struct rdma_cm_id *anchor; /* bound to this side's address; the server listens on it */

    struct ibv_wc polled[POLL_BATCH];
    int polled_count, polled_taken;
};

/* A work request's id: whether it is a receive, its connection and its slot. It is all that a
 * failed completion is sure to tell. */
static inline uint64_t request_id(bool receive, uint32_t connection, uint32_t slot)
{
    return (uint64_t)receive << 63 | (uint64_t)connection << 32 | slot;
}

/* link_queues.c: once `context` is set, checks the port and creates what the connections share. */
bool link_create_queues(struct link *link, struct error *error);
/* Creates a connection's queue pair, on its rdma_cm id if it has one. */
bool link_create_qp(struct link *link, struct connection *connection, struct error *error);
bool link_check_port(struct link *link, struct error *error);
void link_unblock(int fd);

/* link_wait.c: fails if the device or the connection manager has bad news. */
bool link_check_events(struct link *link, struct error *error);

bool connect_verbs(struct link *link, struct error *error);
bool connect_cm(struct link *link, struct error *error);
bool disconnect_cm(struct link *link, struct error *error);

bool link_read_back(const struct link *link, struct error *error);
