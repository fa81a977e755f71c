/* Ending connections that rdma_cm made. The server disconnects first, and the client answers. */
#pragma once

#include "rdma/qp_types.h"

bool cm_disconnect(struct qp_set *qps, struct error *error);
