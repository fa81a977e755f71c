/* Turning a QP set's failed completions, asynchronous events and stray rdma_cm events into errors
 * with a cause. */
#pragma once

#include "rdma/qp_set_state.h"

/* Reads the pending events of the device and of rdma_cm, and fails if one is an error. */
bool qp_set_check_events(struct qp_set *qps, struct error *error);
/* Sets the error for a completion that failed. Returns false. */
bool qp_set_explain_status(struct qp_set *qps, const struct ibv_wc *wc, bool arrival,
                           struct error *error);
/* Records when an unsupervised peer began to disconnect. */
void qp_set_note_disconnect(struct qp_set *qps);
