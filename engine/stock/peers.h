/* A stock program as a side's peers. At each meeting it says what that program expects there, and
 * at most of them that is nothing: then the others seem to bring what this side did. */
#pragma once

#include "stock/sockets.h"

struct stock_peers {
    struct peers peers; /* first, so that one points to the other */
    const struct side *side;
    struct worker_job *job; /* the side's; it gets its route at STEP_PLACED */
    struct peers *controller;
    struct contact contact;
    int *channels;  /* the TCP connection to each program */
    cJSON *own_end; /* a server's, until its receives are posted */
};

/* Its descriptors and memory last until the worker exits. */
void stock_peers_init(struct stock_peers *stock, const struct side *side, struct worker_job *job,
                      struct peers *controller);
