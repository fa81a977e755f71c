/* Credits: the flow control of a pipeline. Each says how far one side has come on one connection.
 * They go over reliable connections of their own, so they take none of the data's receives and are
 * never lost. */
#pragma once

#include "traffic/traffic.h"

/* Its counts are from the start, so each credit replaces the one before. */
struct credit {
    int64_t completed; /* requests of the side that sends the credit */
    int64_t consumed;  /* messages of the other side, whose slots are free again */
    bool last;         /* `completed` is final */
};

struct credit_channel;

/* Creates the context's `credit_qps`. That refers to the channel, which therefore lasts as long as
 * the worker. */
struct credit_channel *credits_open(struct traffic_context *context, struct error *error);
/* Sends the credit. If the connection's send queue is full, it does not, and `*sent` is false. */
bool credits_send(struct credit_channel *credits, uint32_t connection, const struct credit *credit,
                  bool *sent, struct error *error);
/* Copies the context's watchdog, which is a different one while a thread runs the pipeline.
 * credits_wait() does so too. */
void credits_sync_watchdog(struct credit_channel *credits);
/* As qp_set_wait(). For an arrival, it fills in `credit`. */
bool credits_wait(struct credit_channel *credits, int64_t timeout, struct completion *completion,
                  struct credit *credit, struct error *error);
bool credits_all_acknowledged(const struct credit_channel *credits);
