/* Bounds a worker's waits: each ends after the timeout without progress, or when the supervisor
 * orders the worker to stop. */
#pragma once

#include <poll.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"

/* Memory that a worker shares with its supervisor, so that a traffic loop needs no system call to
 * show progress or to learn that it should stop. */
struct heartbeat {
    atomic_uint_fast64_t beats; /* written by the worker only */
    atomic_bool stop;           /* written by the supervisor only */
};

struct watchdog {
    int64_t timeout; /* the longest time without progress */
    struct heartbeat *heartbeat;
    int stop_fd; /* turns readable when `stop` is set, to end a sleep */
};

/* Fails with CAUSE_INTERRUPTED after an order to stop. */
static inline bool watchdog_check_stop(const struct watchdog *watchdog, struct error *error)
{
    return !atomic_load_explicit(&watchdog->heartbeat->stop, memory_order_relaxed) ||
           FAIL_AS(error, CAUSE_INTERRUPTED, "stopped");
}

/* The same, and records progress. */
static inline bool watchdog_note_progress(const struct watchdog *watchdog, struct error *error)
{
    struct heartbeat *heartbeat = watchdog->heartbeat;
    uint_fast64_t beats = atomic_load_explicit(&heartbeat->beats, memory_order_relaxed);
    atomic_store_explicit(&heartbeat->beats, beats + 1, memory_order_relaxed);
    return watchdog_check_stop(watchdog, error);
}

/* The deadline for a wait that starts now. */
int64_t watchdog_deadline(const struct watchdog *watchdog);

/* Fails with CAUSE_TIMEOUT: for a wait that has reached its deadline. */
bool watchdog_expired(const struct watchdog *watchdog, struct error *error);
/* Sleeps for a millisecond, for a loop that polls something without a descriptor. Fails as
 * watchdog_poll() does. */
bool watchdog_pause(const struct watchdog *watchdog, int64_t deadline, struct error *error);

/* Sleeps until `fd` is readable, and shows progress meanwhile: for a wait that may be longer than
 * the timeout. Fails as watchdog_poll() does. */
bool watchdog_poll_long(const struct watchdog *watchdog, int fd, int64_t deadline,
                        struct error *error);

enum {
    WATCHDOG_MAX_FDS = 4
};

/* Polls up to WATCHDOG_MAX_FDS descriptors; with `sleep`, until one is ready. Fails with
 * CAUSE_TIMEOUT at the deadline and with CAUSE_INTERRUPTED on an order to stop; the caller adds
 * error_note_wait(). */
bool watchdog_poll(const struct watchdog *watchdog, struct pollfd *fds, size_t count,
                   int64_t deadline, bool sleep, struct error *error);
