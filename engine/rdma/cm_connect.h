/* Connecting a QP set through rdma_cm. The client takes all its connections through one step before
 * the next, so that each step can be timed. */
#pragma once

#include "rdma/qp_types.h"

/* For a server whose client must be found, before qp_set_open(): listens, waits for the first
 * request, and brings its addresses to STEP_ROUTE_CHOSEN. */
bool cm_await_first_client(struct qp_set *qps, struct error *error);
/* With a peer that skips steps, this stops short of sending the requests or accepting them. */
bool cm_connect(struct qp_set *qps, struct error *error);
/* Does what cm_connect() left out for such a peer. */
bool cm_complete_connect(struct qp_set *qps, struct error *error);
