/* The stock udpong's protocol. Each datagram begins with an operation, the client's id, a sequence
 * number, a spare byte and a big-endian value. The server returns all but those of OP_DATA. */
#pragma once

#include "rdma/sock.h"

enum udpong_operation {
    OP_LOGIN, /* returned with an id */
    OP_START,
    OP_DATA,
    OP_ECHO,
    OP_END /* returned with the number of datagrams since the start */
};

enum {
    UDPONG_HEADER = 4,
    UDPONG_CONTROL = 16 /* the size of all but data and echoes */
};

struct udpong_control {
    uint8_t operation, id, number, spare;
    uint32_t value;
    uint8_t rest[UDPONG_CONTROL - UDPONG_HEADER - sizeof(uint32_t)];
};

/* The client's: the server as one of its peers. It answers the ledger's meetings by asking the
 * server for its count, and passes all others on. */
struct udpong_server {
    struct peers peers;
    const struct side *side;
    struct sock *sock;
    /* Takes in one datagram, or none within `timeout`; a reply must go to udpong_take_reply(). */
    bool (*receive)(void *context, int64_t timeout, struct error *error);
    void *context;
    bool echoes;
    struct udpong_control request, reply;
};

/* Once the members up to `echoes` are set, but for `peers`, and the socket is open. */
bool udpong_log_in(struct udpong_server *server, struct error *error);
/* Whether that was a reply, and no datagram of the test. */
bool udpong_take_reply(struct udpong_server *server, const uint8_t *datagram, size_t length);

/* The server's whole part, on an open socket: the client decides what is sent. */
bool udpong_serve(struct sock *sock, struct error *error);
