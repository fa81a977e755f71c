/* Reads counters and forwarding tables, by LID. One query is in flight at a time, and a node gets
 * one a millisecond at most, so the caller should let the nodes take turns. */
#pragma once

#include "model/subnet.h"
#include "subnet/local_ports.h"

struct switch_queries {
    const struct local_port *from; /* it must be open */
    int64_t ends_at;               /* nothing is asked after it */
    struct asked_node *nodes;      /* by LID */
};

void switch_queries_init(struct switch_queries *queries, const struct local_port *from,
                         int64_t ends_at);
void switch_queries_clear(struct switch_queries *queries);

/* A LID is from 0, which no node has, to LAST_UNICAST_LID. */
struct port_counters switch_queries_counters(struct switch_queries *queries, int lid, int port,
                                             bool wants_sent);
bool switch_queries_routes(struct switch_queries *queries, int lid, int block,
                           uint8_t routes[LIDS_PER_BLOCK]);
