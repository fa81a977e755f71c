/* Asking the driver which settings it applied to each connection, and recording them in the
 * outcome. */
#pragma once

#include "rdma/qp_set_state.h"

bool qp_set_read_back(const struct qp_set *qps, struct error *error);
