/* Connecting a QP set without rdma_cm: the sides exchange addresses, and move their queue pairs to
 * RTS. */
#pragma once

#include "rdma/qp_types.h"

bool verbs_connect(struct qp_set *qps, struct error *error);
