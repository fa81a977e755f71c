/* The traffic loops. Each sends `count` messages of `size` bytes each way on each connection. */
#pragma once

#include "traffic/flow.h"

struct traffic {
    /* Opens the link with the depths that it needs, then the flow, and runs to the last message.
     * The caller closes both. */
    bool (*run)(const struct side *side, struct link_spec spec, struct link *link,
                struct flow *flow, struct error *error);
    bool timed; /* it reports latency and bandwidth */
};

/* The client sends, the server answers, and one message is in flight on each connection. */
extern const struct traffic traffic_exchange;
/* The same, timed by the client. */
extern const struct traffic traffic_pingpong;
/* The server sends all its messages without waiting for an answer; then the client does. */
extern const struct traffic traffic_burst;
