/* The options of a case whose other side is a stock program, such as the upstream rping: see
 * `fabcheck as`. */
#pragma once

#include "base/json.h"
#include "model/address.h"

/* What the program exchanges besides its traffic. */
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
    struct address own;    /* the address to bind; a wildcard if it is not known */
    struct address server; /* where a client finds its server */
    int port;              /* the server's port number */
    int64_t wait;          /* how long a server waits for its client */
    /* The messages of all connections together, where the program counts so: ibv_srq_pingpong's -n,
     * and the -C of a server whose client decides the count. Else 0. */
    int64_t total;
    bool size_given; /* a server whose client decides the size was given -S */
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
