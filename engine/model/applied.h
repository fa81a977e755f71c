/* The settings that one side really ran with, as its driver or kernel reports them. */
#pragma once

#include "model/reading.h"

enum applied_id {
    APPLIED_CPU,
    APPLIED_TOS,
    APPLIED_ACK_TIMEOUT,
    APPLIED_MTU,
    APPLIED_SL,
    APPLIED_RETRY_COUNT,
    APPLIED_RNR_RETRY,
    APPLIED_GID_INDEX,
    APPLIED_PKEY_INDEX,
    APPLIED_READ_DEPTH,
    APPLIED_BUFFER_SIZE,
    APPLIED_INLINE,
    APPLIED_TX_DEPTH,
    APPLIED_RX_DEPTH,
    APPLIED_KEEPALIVE,
    APPLIED_SETTINGS
};

/* Zeroed, none is taken. */
struct applied {
    struct reading of[APPLIED_SETTINGS];
};

/* As results spell it. */
const char *applied_name(size_t id);

static inline void applied_set(struct applied *applied, enum applied_id id, int64_t value)
{
    applied->of[id] = reading_of(value);
}

/* UNSET unless it is known. */
static inline int64_t applied_get(const struct applied *applied, enum applied_id id)
{
    return reading_value(applied->of[id]);
}
