/* A connected socket, stream or datagram, of librdmacm (an rsocket) or of the kernel. It waits as
 * the case's `mode` says, and never past a deadline or an order to stop. */
#pragma once

#include "model/peers.h"
#include "rdma/sock_calls.h"

struct sock {
    const struct side *side;
    const struct socket_calls *calls;
    int fd;
    bool rdma, datagrams;
    enum mode mode;
    struct sockaddr_storage peer;
    int64_t capacity; /* how many datagrams of the case's size it can hold unread */
};
