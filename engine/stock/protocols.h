/* The table of the stock protocols: what each program does besides the traffic of its test. */
#pragma once

#include "stock/state.h"
#include "traffic/traffic.h"

/* A member that is NULL means that the program says nothing at that point. */
struct protocol_row {
    /* As in struct peer_traits: */
    bool client_disconnects_first;
    int64_t overrun_wait;

    bool (*exchange_addresses)(struct stock_peers *stock, const struct qp_addresses *own,
                               struct error *error);
    bool (*at_start)(const struct stock_peers *stock, struct error *error);
    bool (*at_done)(const struct stock_peers *stock, struct error *error);
    /* By this side's role: the loop to run in place of the test's own. */
    const struct traffic *traffic[ENDS];
};

const struct protocol_row *protocol_row(enum stock_protocol protocol);
