/* A case whose other side is an unmodified stock program: see `fabcheck as`. */
#pragma once

#include "base/json.h"
#include "model/address.h"

/* What the program says besides its traffic. */
enum stock_protocol {
    STOCK_NONE,     /* the other side is fabcheck */
    STOCK_CM,       /* nothing but what rdma_cm does */
    STOCK_RPING,    /* the same; and the client decides the count, and hangs up */
    STOCK_PINGPONG, /* over TCP: one address each, and "done" */
    STOCK_SRQ,      /* the same with 256 addresses */
    STOCK_XSRQ,     /* one longer address each, and "END" after the traffic */
    STOCK_UDPONG,   /* control datagrams among the others */
    STOCK_PROTOCOLS
};

enum {
    RPING_MIN_SIZE = 23 /* the shortest message that the stock rping takes, in bytes */
};

struct stock {
    enum stock_protocol protocol;
    struct address own;    /* to bind; a wildcard if it is not known */
    struct address server; /* of a client */
    int port;              /* the server's */
    int64_t wait;          /* of a server, for its client */
    /* The messages of all connections together, where the program counts so: srq's, and the -C of a
     * server whose client decides. Else 0. */
    int64_t total;
    bool size_given; /* such a server has been given -S */
};

static inline bool stock_has_side_channel(const struct stock *stock)
{
    return stock->protocol == STOCK_PINGPONG || stock->protocol == STOCK_SRQ ||
           stock->protocol == STOCK_XSRQ;
}

static inline bool stock_client_decides(const struct stock *stock)
{
    return stock->protocol == STOCK_RPING || stock->protocol == STOCK_UDPONG;
}
