/* Making sure that a datagram rsocket sends by RDMA, and not by kernel UDP. */
#pragma once

#include "rdma/sock.h"

/* A datagram rsocket silently sends by kernel UDP until it has its peer's address handle. This
 * waits until it has: the client sends `hello` meanwhile, so the server may receive any number of
 * those. Afterwards a send by UDP would fail. On a kernel socket it only starts the timer. */
bool sock_switch_to_rdma(struct sock *sock, const void *hello, size_t size, struct error *error);
