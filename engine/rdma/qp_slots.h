/* A QP set's slots: its registered memory, cut into places for one message each. */
#pragma once

#include "rdma/qp_types.h"

/* The memory that one slot takes. */
size_t qp_set_slot_stride(const struct qp_set *qps, size_t message_size);
/* Allocates and registers the slots. */
bool qp_set_map_slots(struct qp_set *qps, size_t slots, size_t message_size, struct error *error);
uint8_t *qp_set_slot(const struct qp_set *qps, uint32_t slot);
/* One of this side's slots, as the other side would address it. */
struct remote_slot qp_set_export_slot(const struct qp_set *qps, uint32_t slot);
/* At `step`, gives the other side the address of `slot`, and gets that of one of its slots. */
bool qp_set_exchange_slot(const struct qp_set *qps, const char *step, uint32_t slot,
                          struct remote_slot *theirs, struct error *error);
/* The remote slot that is `count` slots after `first`. */
struct remote_slot qp_set_remote_slot(const struct qp_set *qps, struct remote_slot first,
                                      size_t count);
