/* The rules for lost messages on UC, UD and datagram sockets, as pure functions. Every loop applies
 * these. Whether a case passes with its loss is for the controller to judge, from all sides'
 * counts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A lost message cannot be told from a late one, so a missing message is waited for in stages. */
enum loss_stage {
    LOSS_STALL,   /* before a loop goes on without it */
    LOSS_RECHECK, /* after the sides' counts have shown it missing */
    LOSS_FINAL,   /* before a case ends without it, or stops because of it */
};

/* How long a silence ends that stage: longer if `size` bytes may still be on the wire, and never
 * longer than `longest`. */
int64_t loss_wait(enum loss_stage stage, int64_t size, int64_t longest);

/* When a count of delivered messages last grew. */
struct loss_progress {
    int64_t count, grew_at;
};

/* However much loss is allowed, something has to be delivered within `timeout`. Records `count`,
 * and returns true if it has not grown for that long. */
bool loss_has_stalled(struct loss_progress *progress, int64_t count, int64_t now, int64_t timeout);

struct loss_counts {
    int64_t due; /* deliveries that the messages sent so far should have made */
    int64_t received;
    bool all_sent;
};

/* Whether more is missing than the `allowed` number. While nothing at all has arrived, a few more
 * messages are tried first, which tells a lossy path from a dead one. */
bool loss_is_over_limit(const struct loss_counts *counts, int64_t allowed);

/* Whether a connection that did deliver has died since. `reached` is one past its highest message
 * that arrived, `sent` how many were sent, and `depth` how many may be in flight. */
bool loss_connection_has_died(int64_t reached, int64_t sent, int64_t depth);
