/* Finding out whose message a completed receive holds. */
#pragma once

#include "rdma/qp_types.h"

struct ibv_wc;

/* Builds the index from queue pair numbers to connections. */
void qp_set_index_qpns(struct qp_set *qps, const struct qp_address *list, uint32_t count);
/* Fills in an arrival's rx stream, length and sequence. A message from outside the case becomes
 * COMPLETED_NOTHING, and its receive is posted again. */
bool qp_set_identify_arrival(struct qp_set *qps, struct ibv_wc *wc, struct completion *completion,
                             struct error *error);
/* The DSCP in a datagram's IP header, or -1 on a fabric that has none. */
int qp_set_arrived_dscp(const struct qp_set *qps, const struct completion *arrival);
