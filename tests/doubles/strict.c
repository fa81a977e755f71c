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

struct pair {
    const struct ibv_qp *qp;
    uint32_t number;
    bool signals_all;
    struct queue sends, own_receives, *receives;
    /* Sends are counted as they are posted. Each signalled one frees all up to itself. */
    uint32_t posted, signalled, completed, count_at[DEEPEST];
};

static struct ibv_context_ops real;
static struct pair pairs[MOST_OBJECTS];
static size_t pair_count;
static struct queue shared_receives; /* no program here has two shared queues */

/* The newest, since addresses and numbers come round again. */
static struct pair *find(const struct ibv_qp *qp, uint32_t number)
{
    for (size_t i = pair_count; i-- > 0;)
        if (qp ? pairs[i].qp == qp : pairs[i].number == number)
            return &pairs[i];
    abort();
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
    struct pair *pair = find(qp, 0);
    for (*refused = request; *refused; *refused = (*refused)->next) {
        const struct ibv_send_wr *send = *refused;
        if ((send->send_flags & IBV_SEND_INLINE) && send->num_sge &&
            send->sg_list->length > MOST_INLINE)
            return refuse(EINVAL, "too many inline bytes");
        if (pair->sends.used == pair->sends.depth)
            return refuse(ENOMEM, "the send queue is full");
        pair->sends.used++;
        pair->posted++;
        if (pair->signals_all || (send->send_flags & IBV_SEND_SIGNALED))
            pair->count_at[pair->signalled++ % DEEPEST] = pair->posted;
    }
    return real.post_send(qp, request, refused);
}

static int take_places(struct queue *queue, struct ibv_recv_wr *request,
                       struct ibv_recv_wr **refused)
{
    for (*refused = request; *refused; *refused = (*refused)->next) {
        if (queue->used == queue->depth)
            return refuse(ENOMEM, "the receive queue is full");
        queue->used++;
    }
    return 0;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **refused)
{
    int status = take_places(find(qp, 0)->receives, request, refused);
    return status ? status : real.post_recv(qp, request, refused);
}

static int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *request,
                         struct ibv_recv_wr **refused)
{
    int status = take_places(&shared_receives, request, refused);
    return status ? status : real.post_srq_recv(srq, request, refused);
}

static int poll_cq(struct ibv_cq *cq, int room, struct ibv_wc *completions)
{
    int count = real.poll_cq(cq, room, completions);
    for (const struct ibv_wc *done = completions; done < completions + count; done++) {
        if (done->status != IBV_WC_SUCCESS)
            continue;
        struct pair *pair = find(NULL, done->qp_num);
        if (done->opcode & IBV_WC_RECV)
            pair->receives->used--;
        else
            pair->sends.used = pair->posted - pair->count_at[pair->completed++ % DEEPEST];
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
        pair_count == MOST_OBJECTS) {
        refuse(EINVAL, "no such queue pair");
        return NULL;
    }
    struct ibv_qp *qp = REAL(ibv_create_qp)(pd, qp_init_attr);
    if (!qp)
        return NULL;
    asked.max_send_wr = MIN(asked.max_send_wr, DEEPEST);
    asked.max_recv_wr = MIN(asked.max_recv_wr, DEEPEST);
    qp_init_attr->cap = asked;
    struct pair *pair = &pairs[pair_count++];
    *pair = (struct pair){qp,
                          qp->qp_num,
                          qp_init_attr->sq_sig_all,
                          .sends = {asked.max_send_wr, 0},
                          .own_receives = {asked.max_recv_wr, 0},
                          .receives = qp_init_attr->srq ? &shared_receives : &pair->own_receives};
    return qp;
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *srq_init_attr)
{
    shared_receives = (struct queue){MIN(srq_init_attr->attr.max_wr, DEEPEST), 0};
    struct ibv_srq *srq = REAL(ibv_create_srq)(pd, srq_init_attr);
    srq_init_attr->attr.max_wr = shared_receives.depth;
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
