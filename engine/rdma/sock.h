/* A connected socket, stream or datagram, of librdmacm's or the kernel's. It waits as the case's
 * `mode` says, and never past a deadline or an order to stop. */
#pragma once

#include "rdma/qp_set.h"

struct sock {
    const struct side *side;
    const struct socket_calls *calls;
    int fd;
    bool rdma, datagrams;
    enum mode mode;
    struct sockaddr_storage peer;
    int64_t capacity; /* how many datagrams of the case's size it can hold unread */
};

/* An rsocket takes a `qps` that is not open, to ask the device what it grants. With `mapped`, the
 * other side can map memory for sock_write_mapped(). `sock` is zeroed, and needs sock_abandon(). */
bool sock_open(struct sock *sock, const struct side *side, const struct shape *shape,
               struct qp_set *qps, bool mapped, struct error *error);
/* A datagram rsocket sends by kernel UDP, without a sign, until it has its peer's address handle.
 * The client sends `hello` until its own has one, and after that a send by UDP would fail. The
 * server may receive any number of hellos. */
bool sock_switch_to_rdma(struct sock *sock, const void *hello, size_t size, struct error *error);

/* An error's message ends so that " while waiting for ..." can follow. */
bool sock_send(struct sock *sock, const void *data, size_t size, struct error *error);
bool sock_receive(struct sock *sock, void *data, size_t size, struct error *error);
#define SOCK_NOTHING SIZE_MAX
/* `*length` is SOCK_NOTHING if none came within `timeout`. */
bool sock_receive_datagram(struct sock *sock, void *data, size_t capacity, int64_t timeout,
                           size_t *length, struct error *error);

/* Offers memory to the other side, at offset 0. It learns of that with the next send. */
bool sock_map(struct sock *sock, void *data, size_t size, struct error *error);
bool sock_write_mapped(struct sock *sock, const void *data, size_t size, size_t offset,
                       struct error *error);

/* Shuts a stream down, and checks that nothing but its end arrives. */
bool sock_finish(struct sock *sock, struct error *error);
/* Counts TCP's retransmissions, and leaves the socket for the worker's exit to close: rclose() can
 * block for ever. */
void sock_abandon(struct sock *sock);
