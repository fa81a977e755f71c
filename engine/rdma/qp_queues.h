/* Checking a QP set's port, and creating what its connections share: the PD, the CQ, and the SRQ
 * and XRC domain if it has them. */
#pragma once

#include "rdma/qp_set_state.h"

/* `qps->context` must be set. Lowers the spec's depths to what the device allows. */
bool qp_set_create_queues(struct qp_set *qps, struct error *error);
/* Reads the port's attributes again, and fails unless it is active. */
bool qp_set_check_port(struct qp_set *qps, struct error *error);
/* Finds the index at which the route's GID is now. */
bool qp_set_locate_gid(const struct qp_set *qps, int *index, struct error *error);
void set_nonblocking(int fd);
