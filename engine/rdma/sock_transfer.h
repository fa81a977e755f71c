/* Moving bytes through an open socket, and ending it. The caller may add error_note_wait() to a
 * failure. */
#pragma once

#include "rdma/sock.h"
#include "rdma/wait_timeout.h"

bool sock_send(struct sock *sock, const void *data, size_t size, struct error *error);
bool sock_receive(struct sock *sock, void *data, size_t size, struct error *error);
#define SOCK_NOTHING SIZE_MAX
/* `*length` is SOCK_NOTHING if no datagram came within `timeout`. */
bool sock_receive_datagram(struct sock *sock, void *data, size_t capacity, int64_t timeout,
                           size_t *length, struct error *error);

/* Offers memory to the other side, at offset 0. That side learns of it with the next send. */
bool sock_map(struct sock *sock, void *data, size_t size, struct error *error);
bool sock_write_mapped(struct sock *sock, const void *data, size_t size, size_t offset,
                       struct error *error);

/* Shuts a stream down, and checks that no more bytes arrive. */
bool sock_finish(struct sock *sock, struct error *error);
/* Records TCP's retransmissions, and leaves the socket for the worker's exit to close, since
 * rclose() can block for ever. */
void sock_abandon(struct sock *sock);
