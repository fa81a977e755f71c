/* The traffic loops. Each sends `count` messages of `size` bytes on each connection, in the
 * directions that the case's shape says. */
#pragma once

#include "traffic/flow.h"

/* What a loop works with. Its caller frees the links and closes the flow, and on a failure first
 * tells the other sides. */
struct traffic_context {
    const struct side *side;
    struct qp_set_spec spec;
    struct qp_set *qps;        /* not yet open; NULL for the kernel's sockets */
    struct qp_set *credit_qps; /* NULL unless the loop makes one */
    struct flow flow;
    struct traffic_context *next; /* NULL unless the loop makes one for each of its threads */
};

enum {
    MEASURES_LATENCY = 1,
    MEASURES_BANDWIDTH = 2,
    MEASURES_BOTH = MEASURES_LATENCY | MEASURES_BANDWIDTH
};

struct traffic {
    /* Connects, runs to the last message, and disconnects. */
    bool (*run)(struct traffic_context *context, struct error *error);
    int measures;
};

/* The leader sends, the other answers, and one message is in flight on each connection. */
extern const struct traffic traffic_exchange;
/* The same, timed by the leader. */
extern const struct traffic traffic_pingpong;
/* The same, for its latency alone. */
extern const struct traffic traffic_send_latency;
/* The leader sends all its messages without waiting for an answer; then the other does. */
extern const struct traffic traffic_burst;

/* Each side writes into the other's memory as soon as the other's write has landed. */
extern const struct traffic traffic_write_latency;
/* Requests of the shape's operation, as many at once as may be: see pipeline.h. */
extern const struct traffic traffic_bandwidth;
/* The same with one at a time, each timed. */
extern const struct traffic traffic_fetch_latency;

/* On a stream socket, the client and the server take turns at sending `count` messages. */
extern const struct traffic traffic_stream;
/* The same, written straight into the other side's memory. */
extern const struct traffic traffic_mapped_stream;

/* The probes: see sounding.h. Each side's metrics are a struct crossing. */
extern const struct traffic traffic_probe_rdma, traffic_probe_ip;
