/* A process that dies slowly. The kernel frees the newest objects first, so memory that was
 * registered after a queue pair is gone while the connection is still up.
 *
 * At its tenth send all of the program's memory goes. It is killed a moment after the other side
 * has run into that; or, with SURVIVES set, goes on to find its failed receive. */
#include <signal.h>
#include <unistd.h>

#include "double.h"

#undef ibv_reg_mr

enum {
    LAST_SEND = 10,
    MOMENT_US = 300000
};

static struct ibv_context_ops real;
static struct ibv_mr *mrs[MOST_OBJECTS];
static int mr_count, sends;

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
                                unsigned access)
{
    if (mr_count == MOST_OBJECTS)
        abort();
    return mrs[mr_count++] = REAL(ibv_reg_mr_iova2)(pd, addr, length, iova, access);
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
    return ibv_reg_mr_iova2(pd, addr, length, (uintptr_t)addr, (unsigned)access);
}

/* A process that survives would deregister its memory a second time. */
int ibv_dereg_mr(struct ibv_mr *mr)
{
    return sends < LAST_SEND ? REAL(ibv_dereg_mr)(mr) : 0;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
    /* Each send has a region of its own, so that all of them still go out. */
    struct ibv_sge *data = wr->sg_list;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *start = (void *)data->addr;
    data->lkey =
        REAL(ibv_reg_mr_iova2)(qp->pd, start, data->length, data->addr, IBV_ACCESS_LOCAL_WRITE)
            ->lkey;
    if (++sends < LAST_SEND)
        return real.post_send(qp, wr, bad_wr);
    for (int i = 0; i < mr_count; i++)
        REAL(ibv_dereg_mr)(mrs[i]);
    real.post_send(qp, wr, bad_wr);

    struct ibv_qp_attr now;
    struct ibv_qp_init_attr created;
    while (ibv_query_qp(qp, &now, IBV_QP_STATE, &created) == 0 && now.qp_state != IBV_QPS_ERR)
        usleep(20000);
    usleep(MOMENT_US);
    return getenv("SURVIVES") ? 0 : raise(SIGKILL);
}

/* Soft-RoCE has one status for a receive into lost memory and for one that is too short. */
static int poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *wc)
{
    int count = real.poll_cq(cq, most, wc);
    for (int i = 0; i < count; i++)
        if (wc[i].status == IBV_WC_LOC_QP_OP_ERR)
            wc[i].status = IBV_WC_LOC_PROT_ERR;
    return count;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = REAL(ibv_open_device)(device);
    if (context) {
        real = context->ops;
        context->ops.post_send = post_send;
        context->ops.poll_cq = poll_cq;
    }
    return context;
}
