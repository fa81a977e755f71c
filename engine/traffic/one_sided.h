/* Pings by RDMA read and write, as rping does them. For each ping, the client advertises its source
 * buffer and the server reads it; then the client advertises its sink and the server writes to it.
 * The server sends a control message after each, so nothing is compared before it has landed. */
#pragma once

#include "traffic/traffic.h"

/* A payload that the server writes back as it read it, in place of each side's own pattern. */
struct echoed_payload {
    size_t min_size;
    /* `ping` counts from 0. No byte may be UINT8_MAX, which poisons the sink. */
    void (*fill)(int64_t ping, uint8_t *data, size_t size);
};

/* Runs the loop with that payload, or with the pattern if `echoed` is NULL. */
bool one_sided_run(struct traffic_context *context, const struct echoed_payload *echoed,
                   struct error *error);

extern const struct traffic traffic_one_sided;
