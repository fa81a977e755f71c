/* What the files that make up a link share. */
#pragma once

#include <rdma/rdma_cma.h>

#include "rdma/device.h"
#include "rdma/memory.h"
#include "rdma/qp_set.h"

enum {
    POLL_BATCH = MAX_BATCH,
    /* On RoCE the kernel looks for a neighbour when it is given a path, for a second a try. */
    NEIGHBOUR_TRIES = 3,
    /* Every datagram is received behind room for a global route header, whether it has one or not.
     */
    GRH_SIZE = sizeof(struct ibv_grh),
};

struct connection {
    struct ibv_qp *qp;          /* NULL on a side that only receives XRC */
    struct ibv_qp *xrc_recv_qp; /* XRC's receiving queue pair */
    struct rdma_cm_id *id;
    /* Where a datagram goes; or which shared queue XRC sends to. */
    struct ibv_ah *ah;
    uint32_t remote_qpn, remote_qkey, remote_srqn;
    int traffic_class; /* of the handle, where rdma_cm chose it; else UNSET */
};

/* Tells the connection from a queue pair number in a completion. */
struct qpn_entry {
    uint32_t number, connection;
};

struct qp_set {
    const struct side *side;
    struct qp_set_spec spec;
    struct qp_set_layout layout;
    uint32_t message_size;
    bool numbered; /* see qp_set_is_numbered() */

    struct ibv_context *context; /* librdmacm's own, except under SETUP_VERBS */
    struct ibv_port_attr port;
    bool soft_roce; /* its driver works on the same cores as we do */
    struct ibv_pd *pd;
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    bool armed;
    struct ibv_xrcd *xrcd;
    struct ibv_srq *srq;
    uint32_t srqn; /* by which XRC addresses the shared queue */
    struct memory memory;
    struct connection *connections;
    /* Sorted: this side's on a shared queue, and the sender's in a multicast group. */
    struct qpn_entry *qpn_index;

    struct rdma_event_channel *cm_channel, *first_cm_channel;
    struct rdma_cm_id *bound_id; /* bound to this side's address; the server listens on it */
    struct sockaddr_storage
        destination; /* the server's address, the group's, or a stock client's */
    /* Of a stock program: its requests so far, and how many connections it has ended, since when.
     */
    uint32_t requests_taken, disconnects;
    int64_t first_disconnect_at;
    int64_t quiet_since;

    struct ibv_wc polled[POLL_BATCH];
    int polled_count, polled_taken;
};

static inline bool qp_set_uses(const struct qp_set *qps, enum transport transport)
{
    return qps->spec.shape.transport == transport;
}

static inline bool qp_set_sends(const struct qp_set *qps)
{
    return shape_sends(&qps->spec.shape, qps->side->job->side);
}

static inline bool qp_set_receives(const struct qp_set *qps)
{
    return shape_receives(&qps->spec.shape, qps->side->job->side);
}

/* What the other side may do. On iWARP, even the local buffer of a read must be open to writes. */
static inline int qp_set_remote_access(const struct qp_set *qps)
{
    if (!qps->spec.remote_access)
        return 0;
    return IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE |
           (qps->spec.shape.operation == OPERATION_ATOMIC ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

static inline uint8_t qp_set_read_depth(const struct qp_set *qps)
{
    return qps->spec.read_depth ? (uint8_t)qps->spec.read_depth : 1;
}

/* A work request's id: whether it is a receive, its connection or queue, and its slot. It is all
 * that a failed completion is sure to tell. */
static inline uint64_t make_wr_id(bool receive, uint32_t connection, uint32_t slot)
{
    return (uint64_t)receive << 63 | (uint64_t)connection << 32 | slot;
}

/* link_queues.c: once `context` is set, checks the port and creates what the connections share. */
bool qp_set_create_queues(struct qp_set *qps, struct error *error);
bool qp_set_check_port(struct qp_set *qps, struct error *error);
/* Where the route's GID is now. */
bool qp_set_locate_gid(const struct qp_set *qps, int *index, struct error *error);
void set_nonblocking(int fd);

/* link_pairs.c: creates a connection's queue pairs, on its rdma_cm id if it has one. */
bool qp_set_create_qp(struct qp_set *qps, struct connection *connection, struct error *error);
bool qp_set_create_ah(struct qp_set *qps, struct connection *connection, struct ibv_ah_attr *path,
                      struct error *error);
/* An array of the numbers of the sending queue pairs, or of XRC's receiving ones. */
struct qp_address *qp_set_list_addresses(const struct qp_set *qps, uint32_t psn);

/* link_arrival.c: prepares `qpn_index` from such an array. */
void qp_set_index_qpns(struct qp_set *qps, const struct qp_address *list, uint32_t count);
/* Fills in an arrival's lane, length and sequence. A stranger's leaves COMPLETED_NOTHING. */
bool qp_set_identify_arrival(struct qp_set *qps, struct ibv_wc *wc, struct completion *completion,
                             struct error *error);

/* qp_set_wait.c: fails if the device or the connection manager has bad news. */
bool qp_set_check_events(struct qp_set *qps, struct error *error);

/* cm_events.c: rejects a request whose event is acknowledged. Only a stock client's is a failure.
 */
bool cm_reject(const struct qp_set *qps, struct rdma_cm_id *id, struct error *error);

bool verbs_connect(struct qp_set *qps, struct error *error);
bool cm_connect(struct qp_set *qps, struct error *error);
/* Opposite a stock program, cm_connect() stops short of the request or the answer. */
bool cm_complete_connect(struct qp_set *qps, struct error *error);
bool cm_disconnect(struct qp_set *qps, struct error *error);
bool cm_multicast_join(struct qp_set *qps, struct error *error);
bool cm_multicast_leave(struct qp_set *qps, struct error *error);

/* read_back.c */
bool qp_set_read_back(const struct qp_set *qps, struct error *error);
/* Reports the mean time that each connection took for a step that began at `since`. */
void qp_set_record_step_time(const struct qp_set *qps, enum metric_id metric, int64_t since);
