/* The kernel's TCP and UDP sockets to a stock program. Every wait has a deadline. The worker's exit
 * closes what is left open. */
#pragma once

#include "model/peers.h"

/* Where a stock program was found. */
struct contact {
    struct address own, peer;
    int peer_port;
};

/* Sleeps until a client makes the server's `fd` readable. At the deadline, the client is absent. */
bool stock_await_client(const struct side *side, int fd, int64_t deadline, struct error *error);

/* Opens a server's socket, on the address and port of the job's `stock`. `type` is SOCK_STREAM or
 * SOCK_DGRAM. This and the next two return a descriptor, or -1. */
int stock_listen(const struct side *side, int type, struct error *error);
int stock_accept(const struct side *side, int listener, int64_t deadline, struct contact *contact,
                 struct error *error);
/* Connects a client. With SOCK_DGRAM nothing is sent, but `contact` gets the address that would be
 * used. */
int stock_connect(const struct side *side, int type, struct contact *contact, struct error *error);
/* Waits for any datagram, and throws it away. */
bool stock_await_datagram(const struct side *side, int fd, int64_t deadline,
                          struct contact *contact, struct error *error);

bool stock_send(const struct side *side, int fd, const void *data, size_t size,
                struct error *error);
/* Reads at least a byte more, and adds what it has read to `*got`. */
bool stock_receive(const struct side *side, int fd, char *data, size_t size, size_t *got,
                   int64_t deadline, struct error *error);
