/* A process that dies slowly. The kernel frees the newest objects first, so memory that was
 * registered after a queue pair is gone while the connection is still up.
 *
 * At its tenth send all of the program's memory goes. It is killed a moment after the other side
 * has run into that. */
#include <signal.h>
#include <unistd.h>

#include "double.h"

#undef ibv_reg_mr

enum {
    LAST_SEND = 10,
    MOMENT_US = 300000
};

static struct ibv_context_ops real;
static struct ibv_mr *regions[MOST_OBJECTS];
static int region_count, sends;

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
    if (region_count == MOST_OBJECTS)
        abort();
    return regions[region_count++] = REAL(ibv_reg_mr)(pd, addr, length, access);
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused)
{
    /* Each send has a region of its own, so that all of them still go out. */
    struct ibv_sge *data = request->sg_list;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    data->lkey =
        REAL(ibv_reg_mr)(qp->pd, (void *)data->addr, data->length, IBV_ACCESS_LOCAL_WRITE)->lkey;
    if (++sends < LAST_SEND)
        return real.post_send(qp, request, refused);
    for (int i = 0; i < region_count; i++)
        ibv_dereg_mr(regions[i]);
    real.post_send(qp, request, refused);

    struct ibv_qp_attr now;
    struct ibv_qp_init_attr created;
    while (ibv_query_qp(qp, &now, IBV_QP_STATE, &created) == 0 && now.qp_state != IBV_QPS_ERR)
        usleep(20000);
    usleep(MOMENT_US);
    return raise(SIGKILL);
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = REAL(ibv_open_device)(device);
    if (context) {
        real = context->ops;
        context->ops.post_send = post_send;
    }
    return context;
}
