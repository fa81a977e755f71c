/* The state of a worker's peers when they are a stock program. Its descriptors and memory last
 * until the worker exits. */
#pragma once

#include "stock/sockets.h"

struct stock_peers {
    struct peers peers; /* first, so that a pointer to it is one to the whole */
    const struct side *side;
    struct worker_job *job;   /* the side's, which gets its route at STEP_ROUTE_CHOSEN */
    struct peers *controller; /* the relay, for what only the controller knows */
    struct contact contact;
    int programs; /* how many copies of the program there are: a server may have several clients */
    struct step_value *values; /* by side: the last step's */
    /* Of the ping-pongs, by program: */
    int *tcp_fds;
    char *own_records;             /* this side's addresses, as they are sent */
    struct qp_address *remote_qps; /* room for MOST_RECORDS of each */
};
