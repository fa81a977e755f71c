/* Loss on an unreliable transport. No side can tell a lost message from a late one, so whenever one
 * has finished a turn or has waited for a while, all meet and compare their tallies. What is
 * missing is waited for again, and only then written off. It still counts if it comes later. */
#pragma once

#include "model/peers.h"
#include "model/shape.h"
#include "traffic/loss.h"

struct loss_tracker {
    const struct side *side;
    const struct shape *shape;
    /* Of all sides, at the last meeting: */
    int64_t received, lost;
    bool all_sent;   /* by the leader */
    bool over_limit; /* more is lost than `max_loss` allows, so the loops stop */
    struct loss_progress progress;
};

struct loss_tracker loss_tracker_new(const struct side *side, const struct shape *shape);
/* How long a loop waits for a message before it settles. */
int64_t loss_tracker_stall_wait(const struct loss_tracker *tracker);

/* Takes in what arrives, starting nothing new, until nothing has for `timeout`. */
typedef bool loss_tracker_drain(void *context, int64_t timeout, struct error *error);
/* Every side calls it, with none of its sends outstanding. Loss is no error here: the controller
 * judges it from the tallies. */
bool loss_tracker_reconcile(struct loss_tracker *tracker, loss_tracker_drain *drain, void *context,
                            struct error *error);
/* After the last turn in a direction: gives what was written off its last chance to come. */
bool loss_tracker_close(struct loss_tracker *tracker, loss_tracker_drain *drain, void *context,
                        struct error *error);
