/* Creating rdma_cm ids, binding them to this side's port, and setting their options. */
#pragma once

#include "rdma/cm_step.h"

/* Opens the event channel, and binds `qps->bound_id` to this side's address. */
bool cm_bind(struct qp_set *qps, struct error *error);
/* As cm_bind(), and creates the set's queues on that id's device. */
bool cm_prepare(struct qp_set *qps, struct error *error);
/* Fails unless rdma_cm has put the id on the route's device and port. */
bool cm_check_device(const struct qp_set *qps, const struct rdma_cm_id *id, struct error *error);
/* Sets an option of one byte, unless `value` is UNSET. `action` is for the error's message. */
bool cm_set_option(struct rdma_cm_id *id, int option, int64_t value, const char *action,
                   struct error *error);
/* Addresses a connection's datagrams as an rdma_cm event says. */
bool cm_set_datagram_destination(struct qp_set *qps, struct connection *connection,
                                 const struct rdma_ud_param *where, struct error *error);

extern const struct cm_step cm_step_create_id, cm_step_bind;
