/* An adapter that loses the receives that are posted to it. */
#include "double.h"

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
    (void)qp, (void)wr, (void)bad_wr;
    return 0;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = REAL(ibv_open_device)(device);
    if (context)
        context->ops.post_recv = post_recv;
    return context;
}
