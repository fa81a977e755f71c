/* Finding lost messages by comparing all sides' counts, for the loops that have no credits to tell
 * them what was sent. Whenever a side has finished its turn or has waited for a while, all sides
 * exchange their counts. What is missing is waited for again, and only then written off. It still
 * counts if it comes later. */
#pragma once

#include "model/peers.h"
#include "model/shape.h"
#include "traffic/loss.h"

struct loss_tracker {
    const struct side *side;
    const struct shape *shape;
    /* The totals of all sides, at the last exchange: */
    int64_t received, lost;
    bool all_sent;   /* the leader has sent all its messages */
    bool over_limit; /* more is lost than `max_loss` allows, so the loops stop */
    struct loss_progress progress;
};

struct loss_tracker loss_tracker_new(const struct side *side, const struct shape *shape);
/* How long a loop waits for a message before it calls loss_tracker_reconcile(). */
int64_t loss_tracker_stall_wait(const struct loss_tracker *tracker);

/* A loop's function that handles arrivals, and starts nothing new, until none has come for
 * `timeout`. */
typedef bool loss_tracker_drain(void *context, int64_t timeout, struct error *error);
/* Exchanges the counts, and waits for what is missing. Every side calls it, with none of its sends
 * outstanding. Loss is no error here: the controller judges it from the counts. */
bool loss_tracker_reconcile(struct loss_tracker *tracker, loss_tracker_drain *drain, void *context,
                            struct error *error);
/* After the last turn in a direction, waits once more for the messages that were written off. */
bool loss_tracker_close(struct loss_tracker *tracker, loss_tracker_drain *drain, void *context,
                        struct error *error);
