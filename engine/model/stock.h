/* A case whose other side is an unmodified stock program: see `fabcheck as`. */
#pragma once

#include "base/json.h"
#include "model/address.h"

/* What the program says besides its traffic. */
enum talk {
    TALK_NONE,     /* the other side is fabcheck */
    TALK_CM,       /* nothing but what rdma_cm does */
    TALK_RPING,    /* the same; and the client decides the count, and hangs up */
    TALK_PINGPONG, /* over TCP: one address each, and "done" */
    TALK_SRQ,      /* the same with 256 addresses */
    TALK_XSRQ,     /* one longer address each, and "END" after the traffic */
    TALK_UDPONG,   /* control datagrams among the others */
    TALKS
};

struct stock {
    enum talk talk;
    struct address own;    /* to bind; a wildcard if it is not known */
    struct address server; /* of a client */
    int port;              /* the server's */
    int64_t wait;          /* of a server, for its client */
    /* The messages of all connections together, where the program counts so: srq's, and the -C of a
     * server whose client decides. Else 0. */
    int64_t total;
    bool sized; /* such a server has been given -S */
};

/* Before its test begins, a side goes through these. A server tells that it listens. Then each
 * brings the addresses "own" and "peer", if it knows them, and has its route afterwards. */
#define STEP_WAITING "waiting"
#define STEP_PLACED "placed"

static inline bool stock_has_side_channel(const struct stock *stock)
{
    return stock->talk == TALK_PINGPONG || stock->talk == TALK_SRQ || stock->talk == TALK_XSRQ;
}

static inline bool stock_client_decides(const struct stock *stock)
{
    return stock->talk == TALK_RPING || stock->talk == TALK_UDPONG;
}
