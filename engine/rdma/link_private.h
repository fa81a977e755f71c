/* What the files that make up a link share. */
#pragma once

#include <rdma/rdma_cma.h>

#include "rdma/device.h"
#include "rdma/link.h"
#include "rdma/memory.h"

enum {
    POLL_BATCH = LINK_RUN,
    /* On RoCE the kernel looks for a neighbour when it is given a path, for a second a try. */
    NEIGHBOUR_TRIES = 3,
    /* Every datagram is received behind room for a global route header, whether it has one or not.
     */
    ROUTE_HEADER = sizeof(struct ibv_grh),
};

struct connection {
    struct ibv_qp *qp;     /* NULL on a side that only receives XRC */
    struct ibv_qp *target; /* XRC's receiving queue pair */
    struct rdma_cm_id *id;
    /* Where a datagram goes; or which shared queue XRC sends to. */
    struct ibv_ah *handle;
    uint32_t remote_qpn, remote_qkey, remote_queue;
    int traffic_class; /* of the handle, where rdma_cm chose it; else UNSET */
};

/* Tells the connection from a queue pair number in a completion. */
struct qp_number {
    uint32_t number, connection;
};

struct link {
    const struct side *side;
    struct link_spec spec;
    struct link_layout layout;
    uint32_t message_size;

    struct ibv_context *context; /* librdmacm's own, except under SETUP_VERBS */
    struct ibv_port_attr port;
    bool software; /* its driver works on the same cores as we do */
    struct ibv_pd *pd;
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    bool armed;
    struct ibv_xrcd *domain;
    struct ibv_srq *shared;
    uint32_t queue_number; /* by which XRC addresses the shared queue */
    struct memory memory;
    struct connection *connections;
    /* Sorted: this side's on a shared queue, and the sender's in a multicast group. */
    struct qp_number *numbers;

    struct rdma_event_channel *cm_channel, *first_cm_channel;
    struct rdma_cm_id *anchor; /* bound to this side's address; the server listens on it */
    struct sockaddr_storage
        destination; /* the server's address, the group's, or a stock client's */
    /* Of a stock program: its requests so far, and how many connections it has ended, since when.
     */
    uint32_t requests, hang_ups;
    int64_t hung_up_at;
    int64_t quiet_since;

    struct ibv_wc polled[POLL_BATCH];
    int polled_count, polled_taken;
};

static inline bool link_is(const struct link *link, enum transport transport)
{
    return link->spec.shape.transport == transport;
}

static inline bool link_sends(const struct link *link)
{
    return shape_sends(&link->spec.shape, link->side->job->side);
}

static inline bool link_receives(const struct link *link)
{
    return shape_receives(&link->spec.shape, link->side->job->side);
}

/* What the other side may do. On iWARP, even the local buffer of a read must be open to writes. */
static inline int link_remote_access(const struct link *link)
{
    if (!link->spec.remote_access)
        return 0;
    return IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE |
           (link->spec.shape.operation == OPERATION_ATOMIC ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

static inline uint8_t link_read_depth(const struct link *link)
{
    return link->spec.read_depth ? (uint8_t)link->spec.read_depth : 1;
}

/* A work request's id: whether it is a receive, its connection or queue, and its slot. It is all
 * that a failed completion is sure to tell. */
static inline uint64_t request_id(bool receive, uint32_t connection, uint32_t slot)
{
    return (uint64_t)receive << 63 | (uint64_t)connection << 32 | slot;
}

/* link_queues.c: once `context` is set, checks the port and creates what the connections share. */
bool link_create_queues(struct link *link, struct error *error);
bool link_check_port(struct link *link, struct error *error);
/* Where the route's GID is now. */
bool link_locate_gid(const struct link *link, int *index, struct error *error);
void link_unblock(int fd);

/* link_pairs.c: creates a connection's queue pairs, on its rdma_cm id if it has one. */
bool link_create_qp(struct link *link, struct connection *connection, struct error *error);
bool link_create_handle(struct link *link, struct connection *connection, struct ibv_ah_attr *path,
                        struct error *error);
/* An array of the numbers of the sending queue pairs, or of XRC's receiving ones. */
cJSON *link_list_numbers(const struct link *link, bool targets);

/* link_arrival.c: prepares `numbers` from such an array. */
void link_index_numbers(struct link *link, const cJSON *numbers);
/* Fills in an arrival's lane, length and sequence. A stranger's leaves COMPLETED_NOTHING. */
bool link_identify(struct link *link, struct ibv_wc *done, struct completion *completion,
                   struct error *error);

/* link_wait.c: fails if the device or the connection manager has bad news. */
bool link_check_events(struct link *link, struct error *error);

/* cm_events.c: rejects a request whose event is acknowledged. Only a stock client's is a failure.
 */
bool cm_turn_away(const struct link *link, struct rdma_cm_id *id, struct error *error);

bool connect_verbs(struct link *link, struct error *error);
bool connect_cm(struct link *link, struct error *error);
/* Opposite a stock program, connect_cm() stops short of the request or the answer. */
bool complete_cm(struct link *link, struct error *error);
bool disconnect_cm(struct link *link, struct error *error);
bool join_group(struct link *link, struct error *error);
bool leave_group(struct link *link, struct error *error);

/* read_back.c */
bool link_read_back(const struct link *link, struct error *error);
/* Reports the mean time that each connection took for a step that began at `since`. */
void link_record_step(const struct link *link, enum metric_id metric, int64_t since);
