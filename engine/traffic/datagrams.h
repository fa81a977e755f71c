/* Datagrams on a socket. The client has at most a window of them unanswered. With `echo` the window
 * is one, and the server answers with a datagram of the same size and number. Without, the window
 * is what the server's buffer holds, and the server sends an uncounted credit for each half window.
 *
 * A datagram's number replaces the first four bytes of its pattern. A wrong number makes the rest
 * of the pattern wrong, so those bytes are checked too. */
#pragma once

#include "base/histogram.h"
#include "rdma/sock.h"
#include "traffic/loss_tracker.h"
#include "traffic/pattern.h"
#include "traffic/traffic.h"

extern const struct traffic traffic_datagrams;

enum {
    LARGEST_DATAGRAM = 65536,
    LARGEST_DATAGRAM_HEADER = 4
};

/* The loop's state and its stages are public, so that a client of another protocol can use them. */
struct datagram_loop {
    const struct side *side;
    struct sock sock;

    /* Another protocol sets these. Its header goes before the number, and must come back in an
     * echo. */
    uint8_t header[LARGEST_DATAGRAM_HEADER];
    size_t header_size;
    /* Returns true if `sink` holds one of that protocol's replies, which is then not counted. */
    bool (*take_reply)(struct datagram_loop *loop, size_t length);
    bool without_credits; /* the server never answers, so the sides compare counts after each window
                           */

    bool leads, echo;
    bool paused; /* while the sides look for missing datagrams */
    int64_t count, window;
    int64_t cleared; /* how many of the client's datagrams were answered, credited or written off */
    struct message outgoing, incoming;
    bool filled; /* `source` holds the outgoing message */
    struct arrivals arrivals;
    int64_t sent_at[ARRIVALS_REMEMBERED]; /* by number; without `echo`, only the first is set */
    int64_t done_at;                      /* when the last credit came */
    struct histogram round_trips;
    uint8_t source[LARGEST_DATAGRAM], sink[LARGEST_DATAGRAM];
};

/* Opens the socket. `loop` must be zeroed, and its socket needs sock_abandon() even after a
 * failure. */
bool datagram_loop_open(struct datagram_loop *loop, const struct traffic_context *context,
                        struct error *error);
/* Handles one datagram, if one comes within `timeout`. Sets `*came` to whether one did. */
bool datagram_loop_receive(struct datagram_loop *loop, int64_t timeout, bool *came,
                           struct error *error);
/* Sends and receives all the datagrams, and leaves the final counts in `tracker`. */
bool datagram_loop_run(struct datagram_loop *loop, struct loss_tracker *tracker,
                       struct error *error);
/* Reports the client's timings, and checks that no duplicate has followed the last datagram. */
bool datagram_loop_finish(struct datagram_loop *loop, const struct loss_tracker *tracker,
                          struct error *error);
