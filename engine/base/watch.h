/* How a worker waits: never longer than its timeout, and never past an order to stop. */
#pragma once

#include <poll.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"

/* Memory that a worker shares with its supervisor, so that a traffic loop needs no system call to
 * show progress or to learn that it should stop. */
struct pulse {
    atomic_uint_fast64_t beats; /* written by the worker only */
    atomic_bool stop;           /* written by the supervisor only */
};

struct watch {
    int64_t timeout; /* the longest time without progress */
    struct pulse *pulse;
    int stop_fd; /* turns readable when `stop` is set, to end a sleep */
};

/* Fails with CAUSE_INTERRUPTED after an order to stop. */
static inline bool watch_check(const struct watch *watch, struct error *error)
{
    return !atomic_load_explicit(&watch->pulse->stop, memory_order_relaxed) ||
           FAIL_AS(error, CAUSE_INTERRUPTED, "stopped");
}

/* The same, and records progress. */
static inline bool watch_beat(const struct watch *watch, struct error *error)
{
    struct pulse *pulse = watch->pulse;
    uint_fast64_t beats = atomic_load_explicit(&pulse->beats, memory_order_relaxed);
    atomic_store_explicit(&pulse->beats, beats + 1, memory_order_relaxed);
    return watch_check(watch, error);
}

/* The deadline for a wait that starts now. */
int64_t watch_deadline(const struct watch *watch);

/* Fails with CAUSE_TIMEOUT: for a wait that has reached its deadline. */
bool watch_expired(const struct watch *watch, struct error *error);
/* Rests between two looks at something that has no descriptor. Fails as watch_poll() does. */
bool watch_rest(const struct watch *watch, int64_t deadline, struct error *error);

/* Sleeps until `fd` is readable, and shows progress meanwhile: for a wait that may be longer than
 * the timeout. Fails as watch_poll() does. */
bool watch_linger(const struct watch *watch, int fd, int64_t deadline, struct error *error);

enum {
    WATCH_MAX_FDS = 4
};

/* Polls `fds`; with `sleep`, until one is ready. Fails with CAUSE_TIMEOUT at the deadline and with
 * CAUSE_INTERRUPTED on an order to stop; the caller appends " while waiting for ...". */
bool watch_poll(const struct watch *watch, struct pollfd *fds, size_t count, int64_t deadline,
                bool sleep, struct error *error);
