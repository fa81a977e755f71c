/* An adapter with the limits that real ones have: no UC, few inline bytes, queues that it shrinks
 * when it creates them, sends that keep their place until a later completion is polled, and
 * settings that it does not read back. */
#include <sys/param.h>

#include "double.h"

enum {
    MOST_INLINE = 32,
    DEEPEST = 32
};

struct queue {
    uint32_t depth, used;
};

struct qp_record {
    const struct ibv_qp *qp;
    uint32_t number;
    bool signals_all;
    struct queue sends, own_receives, *receives;
    /* Sends are counted as they are posted. Each signalled one frees all up to itself. */
    uint32_t posted, signalled, completed, count_at[DEEPEST];
};

static struct ibv_context_ops real;
static struct qp_record qp_records[MOST_OBJECTS];
static size_t qp_count;
static struct queue srq_receives; /* no program here has two shared queues */

/* Finds the newest match, since addresses and queue pair numbers are reused. */
static struct qp_record *find(const struct ibv_qp *qp, uint32_t number)
{
    for (size_t i = qp_count; i-- > 0;)
        if (qp ? qp_records[i].qp == qp : qp_records[i].number == number)
            return &qp_records[i];
    abort();
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
    struct qp_record *qp_record = find(qp, 0);
    for (*bad_wr = wr; *bad_wr; *bad_wr = (*bad_wr)->next) {
        const struct ibv_send_wr *send = *bad_wr;
        if ((send->send_flags & IBV_SEND_INLINE) && send->num_sge &&
            send->sg_list->length > MOST_INLINE)
            return refuse(EINVAL, "too many inline bytes");
        if (qp_record->sends.used == qp_record->sends.depth)
            return refuse(ENOMEM, "the send queue is full");
        qp_record->sends.used++;
        qp_record->posted++;
        if (qp_record->signals_all || (send->send_flags & IBV_SEND_SIGNALED))
            qp_record->count_at[qp_record->signalled++ % DEEPEST] = qp_record->posted;
    }
    return real.post_send(qp, wr, bad_wr);
}

static int reserve_entries(struct queue *queue, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
    for (*bad_wr = wr; *bad_wr; *bad_wr = (*bad_wr)->next) {
        if (queue->used == queue->depth)
            return refuse(ENOMEM, "the receive queue is full");
        queue->used++;
    }
    return 0;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
    int status = reserve_entries(find(qp, 0)->receives, wr, bad_wr);
    return status ? status : real.post_recv(qp, wr, bad_wr);
}

static int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
    int status = reserve_entries(&srq_receives, wr, bad_wr);
    return status ? status : real.post_srq_recv(srq, wr, bad_wr);
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *completions)
{
    int count = real.poll_cq(cq, room, completions);
    for (const struct ibv_wc *wc = completions; wc < completions + count; wc++) {
        if (wc->status != IBV_WC_SUCCESS)
            continue;
        struct qp_record *qp_record = find(NULL, wc->qp_num);
        if (wc->opcode & IBV_WC_RECV)
            qp_record->receives->used--;
        else
            qp_record->sends.used =
                qp_record->posted - qp_record->count_at[qp_record->completed++ % DEEPEST];
    }
    return count;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = REAL(ibv_open_device)(device);
    if (!context)
        return NULL;
    real = context->ops;
    context->ops.post_send = post_send;
    context->ops.post_recv = post_recv;
    context->ops.post_srq_recv = post_srq_recv;
    context->ops.poll_cq = poll_cq;
    return context;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
    struct ibv_qp_cap asked = qp_init_attr->cap;
    if (qp_init_attr->qp_type == IBV_QPT_UC || asked.max_inline_data > MOST_INLINE ||
        qp_count == MOST_OBJECTS) {
        refuse(EINVAL, "no such queue pair");
        return NULL;
    }
    struct ibv_qp *qp = REAL(ibv_create_qp)(pd, qp_init_attr);
    if (!qp)
        return NULL;
    asked.max_send_wr = MIN(asked.max_send_wr, DEEPEST);
    asked.max_recv_wr = MIN(asked.max_recv_wr, DEEPEST);
    qp_init_attr->cap = asked;
    struct qp_record *qp_record = &qp_records[qp_count++];
    *qp_record = (struct qp_record){qp,
                                    qp->qp_num,
                                    qp_init_attr->sq_sig_all,
                                    .sends = {asked.max_send_wr, 0},
                                    .own_receives = {asked.max_recv_wr, 0},
                                    .receives = qp_init_attr->srq ? &srq_receives
                                                                  : &qp_record->own_receives};
    return qp;
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *srq_init_attr)
{
    srq_receives = (struct queue){MIN(srq_init_attr->attr.max_wr, DEEPEST), 0};
    struct ibv_srq *srq = REAL(ibv_create_srq)(pd, srq_init_attr);
    srq_init_attr->attr.max_wr = srq_receives.depth;
    return srq;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask,
                 struct ibv_qp_init_attr *init_attr)
{
    int status = REAL(ibv_query_qp)(qp, attr, attr_mask, init_attr);
    attr->timeout = attr->ah_attr.sl = attr->ah_attr.grh.traffic_class = 0;
    init_attr->cap.max_inline_data = MIN(init_attr->cap.max_inline_data, MOST_INLINE);
    return status;
}
