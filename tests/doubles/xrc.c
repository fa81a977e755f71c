/* XRC, carried over RC. A sending and a receiving queue pair are an RC one each, and the receiving
 * one is attached to its domain's one shared queue. It takes only the attributes that the kernel
 * takes for XRC, and only sends that name the right shared queue. */
#include <fcntl.h>
#include <rdma/rdma_verbs.h>
#include <unistd.h>

#include "double.h"

/* A shared queue's tag is part of its number, and of its receiving queue pairs', above the bits
 * that soft-RoCE uses. So a sender can tell which queue is the right one. */
enum {
    TAG_SHIFT = 20,
    TAGS = 15,
    FIRST_SRQN = 0x5000
};

enum {
    TO_INIT = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
    TO_RTR = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN,
    TO_RTS = IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT,
    RESPONDER = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
    REQUESTER = IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
    OPTIONAL = IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX,
};

struct domain {
    struct ibv_xrcd xrcd;
    struct ibv_srq *queue;
    struct ibv_cq *cq;
};

struct qp_record {
    const struct ibv_qp *qp;
    bool sends;
    uint32_t peer_tag;
};

static struct ibv_context_ops real;
static struct qp_record qp_records[MOST_OBJECTS];
static size_t qp_count;
static bool shares_domain;

static uint32_t own_tag(void)
{
    return 1 + (uint32_t)getpid() % TAGS;
}

static struct qp_record *find(const struct ibv_qp *qp)
{
    for (size_t i = 0; i < qp_count; i++)
        if (qp_records[i].qp == qp)
            return &qp_records[i];
    return NULL;
}

static struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *attr)
{
    if (attr->comp_mask != (IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS) ||
        (attr->fd == -1 && !(attr->oflags & O_CREAT))) {
        refuse(EINVAL, "a domain takes a descriptor and flags; a private one, O_CREAT");
        return NULL;
    }
    shares_domain = attr->fd != -1;
    struct domain *domain = calloc(1, sizeof(*domain));
    if (domain)
        domain->xrcd.context = context;
    return (struct ibv_xrcd *)domain;
}

static int close_xrcd(struct ibv_xrcd *xrcd)
{
    free(xrcd);
    return 0;
}

static struct ibv_srq *queue_of(struct domain *domain, struct ibv_pd *pd, struct ibv_cq *cq,
                                struct ibv_srq_attr *wanted)
{
    if (!domain->queue) {
        struct ibv_srq_init_attr plain = {.attr = *wanted};
        domain->queue = ibv_create_srq(pd, &plain);
        domain->cq = cq;
        *wanted = plain.attr;
    }
    return domain->queue;
}

static struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *attr)
{
    (void)context;
    uint32_t needed = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD | IBV_SRQ_INIT_ATTR_XRCD |
                      IBV_SRQ_INIT_ATTR_CQ;
    if (attr->comp_mask == needed && attr->srq_type == IBV_SRQT_XRC && attr->xrcd && attr->cq)
        return queue_of((struct domain *)attr->xrcd, attr->pd, attr->cq, &attr->attr);
    refuse(EINVAL, "XRC's shared queue takes a type, a domain, a PD and a completion queue");
    return NULL;
}

static int get_srq_num(struct ibv_srq *srq, uint32_t *number)
{
    (void)srq;
    *number = FIRST_SRQN + own_tag();
    return 0;
}

static struct ibv_qp *track(struct ibv_qp *qp, bool sends)
{
    if (qp && qp_count < MOST_OBJECTS)
        qp_records[qp_count++] = (struct qp_record){qp, sends, 0};
    return qp;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
    if (qp_init_attr->qp_type != IBV_QPT_XRC_SEND)
        return REAL(ibv_create_qp)(pd, qp_init_attr);
    struct ibv_qp_init_attr reliable = *qp_init_attr;
    reliable.qp_type = IBV_QPT_RC;
    reliable.recv_cq = reliable.send_cq;
    reliable.srq = NULL;
    reliable.cap.max_recv_wr = reliable.cap.max_recv_sge = 0;
    struct ibv_qp *qp = REAL(ibv_create_qp)(pd, &reliable);
    qp_init_attr->cap = reliable.cap;
    return track(qp, true);
}

/* A request that names only a PD does not come here, but to ibv_create_qp(). rdma_xserver makes its
 * queue pair before its shared queue, which is then made here, ahead of time. */
static struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
    (void)context;
    if (attr->qp_type != IBV_QPT_XRC_RECV || !(attr->comp_mask & IBV_QP_INIT_ATTR_XRCD) ||
        !attr->xrcd) {
        refuse(EINVAL, "a receiving queue pair takes a domain");
        return NULL;
    }
    struct domain *domain = (struct domain *)attr->xrcd;
    if (!queue_of(domain, attr->pd, attr->recv_cq,
                  &(struct ibv_srq_attr){.max_wr = 1, .max_sge = 1}))
        return NULL;
    struct ibv_qp_init_attr reliable = {
        .qp_type = IBV_QPT_RC, .send_cq = domain->cq, .recv_cq = domain->cq, .srq = domain->queue};
    struct ibv_qp *qp = REAL(ibv_create_qp)(domain->queue->pd, &reliable);
    if (qp)
        qp->qp_num |= own_tag() << TAG_SHIFT;
    return track(qp, false);
}

int ibv_destroy_qp(struct ibv_qp *qp)
{
    struct qp_record *qp_record = find(qp);
    if (qp_record)
        *qp_record = qp_records[--qp_count];
    return REAL(ibv_destroy_qp)(qp);
}

/* The real call creates a second completion queue, but the completions go to the queue pair's. */
int rdma_create_srq(struct rdma_cm_id *id, struct ibv_pd *pd, struct ibv_srq_init_attr *attr)
{
    struct rdma_cm_id before = *id;
    int status = REAL(rdma_create_srq)(id, pd, attr);
    if (before.qp) {
        id->recv_cq = before.recv_cq;
        id->recv_cq_channel = before.recv_cq_channel;
    }
    return status;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
    struct qp_record *qp_record = find(qp);
    if (!qp_record || attr->qp_state == IBV_QPS_ERR)
        return REAL(ibv_modify_qp)(qp, attr, attr_mask);

    struct ibv_qp_attr reliable = *attr;
    int required = TO_INIT, added = 0;
    if (attr->qp_state == IBV_QPS_RTR) {
        required = TO_RTR | (qp_record->sends ? 0 : RESPONDER);
        added = RESPONDER & ~required;
        qp_record->peer_tag = attr->dest_qp_num >> TAG_SHIFT;
        reliable.dest_qp_num &= (1 << TAG_SHIFT) - 1;
        if (qp_record->sends != (qp_record->peer_tag != 0))
            return refuse(EINVAL, "a sending queue pair is connected to a receiving one");
    } else if (attr->qp_state == IBV_QPS_RTS) {
        required = TO_RTS | (qp_record->sends ? REQUESTER : 0);
        added = REQUESTER & ~required;
    }
    if ((attr_mask | OPTIONAL) != (required | OPTIONAL) || (attr_mask & required) != required)
        return refuse(EINVAL, "these are not the attributes that XRC takes");
    if (added & RESPONDER)
        reliable.max_dest_rd_atomic = reliable.min_rnr_timer = 0;
    if (added & REQUESTER)
        reliable.max_rd_atomic = reliable.retry_cnt = reliable.rnr_retry = 0;
    return REAL(ibv_modify_qp)(qp, &reliable, attr_mask | added);
}

/* The stock clients share an XRC domain, so their server may reach one client's SRQ through
 * another's queue pair. Here that message goes to the other client, which cannot tell the
 * difference. */
static bool reaches(const struct qp_record *qp_record, uint32_t srqn)
{
    for (size_t i = 0; i < qp_count; i++)
        if ((shares_domain || &qp_records[i] == qp_record) && qp_records[i].sends &&
            srqn == FIRST_SRQN + qp_records[i].peer_tag)
            return qp_record->sends;
    return false;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
    const struct qp_record *qp_record = find(qp);
    for (*bad_wr = wr; qp_record && *bad_wr; *bad_wr = (*bad_wr)->next)
        if (!reaches(qp_record, (*bad_wr)->qp_type.xrc.remote_srqn))
            return refuse(EINVAL, "a send names the other side's shared queue");
    return real.post_send(qp, wr, bad_wr);
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
    return find(qp) ? refuse(EINVAL, "XRC receives on the shared queue")
                    : real.post_recv(qp, wr, bad_wr);
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *completions)
{
    int count = real.poll_cq(cq, room, completions);
    for (int i = 0; i < count; i++)
        for (size_t j = 0; j < qp_count; j++)
            if (qp_records[j].qp->qp_num == (completions[i].qp_num | own_tag() << TAG_SHIFT))
                completions[i].qp_num = qp_records[j].qp->qp_num;
    return count;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = REAL(ibv_open_device)(device);
    struct verbs_context *extended = context ? verbs_get_ctx(context) : NULL;
    if (!extended)
        return context;
    real = context->ops;
    context->ops.post_send = post_send;
    context->ops.post_recv = post_recv;
    context->ops.poll_cq = poll_cq;
    extended->open_xrcd = open_xrcd;
    extended->close_xrcd = close_xrcd;
    extended->create_srq_ex = create_srq_ex;
    extended->get_srq_num = get_srq_num;
    extended->create_qp_ex = create_qp_ex;
    return context;
}
