/* Joining and leaving a multicast group through rdma_cm. The server is the sender. */
#pragma once

#include "rdma/qp_types.h"

bool cm_multicast_join(struct qp_set *qps, struct error *error);
bool cm_multicast_leave(struct qp_set *qps, struct error *error);
