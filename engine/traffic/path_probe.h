/* The loop of the probes. Both sides send volleys of datagrams and tell each other which came:
 * first small ones; then, if `size` is larger and those crossed, large ones, and if these vanish,
 * ever closer sizes. The case's `timeout` is how long a volley's first datagram is waited for. */
#pragma once

#include "model/peers.h"
#include "model/probe_result.h"

enum {
    LARGEST_PROBE_BATCH = CLASSED_DATAGRAMS + PLAIN_DATAGRAMS,
    /* A datagram's tag is below this. */
    PROBE_TAGS = 1024
};

struct probe_arrival {
    int64_t tag; /* UNSET if nothing came */
    int dscp;    /* -1 if it cannot be told */
};

/* What carries the datagrams. It can hold a whole volley unread. */
struct probe_transport {
    bool (*send)(struct probe_transport *transport, int64_t tag, int size, bool plain,
                 struct error *error);
    bool (*receive)(struct probe_transport *transport, int64_t timeout,
                    struct probe_arrival *arrival, struct error *error);
    int largest; /* payload */
};

/* Fills in the counts, the class and the sizes of what this side sent. */
bool path_probe_run(const struct side *side, struct probe_transport *transport,
                    struct probe_result *result, struct error *error);
