/* The life of a QP set: creating, connecting, disconnecting and freeing it. qp_types.h says what
 * one is. */
#pragma once

#include "rdma/qp_types.h"

/* Creates nothing on the device yet. `side` must outlive the set. */
struct qp_set *qp_set_new(const struct side *side, const struct qp_set_spec *spec) NEVER_NULL;
const struct qp_set_layout *qp_set_layout(const struct qp_set *qps);
/* Connects to the other sides, and records in the outcome the settings that the driver applied. */
bool qp_set_open(struct qp_set *qps, uint32_t send_depth, uint32_t receive_depth,
                 struct error *error);
/* Waits for the other sides at STEP_START. Call it once the receives are posted: with a peer that
 * sends as soon as it is connected, rdma_cm's last step of connecting happens only here. */
bool qp_set_start(struct qp_set *qps, struct error *error);
/* Whether each message carries its sequence number, so that a lost one can be told. */
bool qp_set_is_numbered(const struct qp_set *qps);
/* The spec, with the depths and the inline size that the device granted. */
const struct qp_set_spec *qp_set_granted(const struct qp_set *qps);

/* Checks for error events, waits for the other sides, and disconnects. No side may have anything in
 * flight. */
bool qp_set_finish(struct qp_set *qps, struct error *error);
/* When qp_set_finish() began; or now, if it was not called or `qps` is NULL. */
int64_t qp_set_quiet_since(const struct qp_set *qps);
void qp_set_free(struct qp_set *qps);
