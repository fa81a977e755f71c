/* Asking a device what it would grant an rsocket. librdmacm does not ask: it fails where the inline
 * limit is low, overfills a queue that was shrunk, and does not tell which device it took. */
#pragma once

#include "rdma/qp_types.h"

struct sock_limits {
    int gid_index; /* of a datagram rsocket on Ethernet; else UNSET */
    int free_port; /* a port number that was free */
};

/* Binds to the port and creates one queue pair, which is never connected, so that qp_set_granted()
 * tells what the device allows. Checks that `buffers` bytes can be pinned. */
bool sock_query_limits(struct qp_set *qps, uint32_t depth, size_t buffers,
                       struct sock_limits *limits, struct error *error);
