/* Posting work requests on a QP set. The caller stays within the depths that were granted. */
#pragma once

#include "rdma/qp_types.h"

bool qp_set_post(struct qp_set *qps, const struct request *request, struct error *error);
/* Posts `count` receives, up to MAX_BATCH, for the slots from `slot` on. */
bool qp_set_post_recvs(struct qp_set *qps, uint32_t queue, uint32_t slot, uint32_t count,
                       struct error *error);

static inline bool qp_set_post_recv(struct qp_set *qps, uint32_t queue, uint32_t slot,
                                    struct error *error)
{
    return qp_set_post_recvs(qps, queue, slot, 1, error);
}
