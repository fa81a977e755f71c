/* Opening a socket and connecting it. That is done without blocking in every mode: librdmacm takes
 * an interrupted connect for a failed one, so a blocking one could have no deadline. */
#pragma once

#include "rdma/qp_types.h"
#include "rdma/sock.h"

/* An rsocket needs `qps`, not yet open, to ask the device what it grants. With `mapped`, the other
 * side can map memory for sock_write_mapped(). `sock` must be zeroed, and needs sock_abandon() even
 * after a failure. */
bool sock_open(struct sock *sock, const struct side *side, const struct shape *shape,
               struct qp_set *qps, bool mapped, struct error *error);
