/* Notes: how far each side of a pipeline has come, on each connection. They go over reliable
 * connections of their own, so they take none of the data's receives and are never lost. */
#pragma once

#include "traffic/traffic.h"

/* Counts from the start, so each note outdates the last. */
struct credit {
    int64_t completed; /* of its sender's requests */
    int64_t consumed;  /* of the other side's, whose slots are free again */
    bool last;         /* `completed` is final */
};

struct credit_channel;

/* Makes the rig's second link, whose side lives in the notes: they last as long as the worker. */
struct credit_channel *credits_open(struct traffic_context *context, struct error *error);
/* Sends it, unless the connection's queue is full: then `*sent` is false. */
bool credits_send(struct credit_channel *credits, uint32_t connection, const struct credit *credit,
                  bool *sent, struct error *error);
/* Takes over the rig's watch, which is another while a thread runs it. credits_wait() does too. */
void credits_sync_watchdog(struct credit_channel *credits);
/* As qp_set_wait(). An arrival's note is put in `*note`. */
bool credits_wait(struct credit_channel *credits, int64_t timeout, struct completion *completion,
                  struct credit *credit, struct error *error);
/* Whether every note has been acknowledged. */
bool credits_all_acknowledged(const struct credit_channel *credits);
