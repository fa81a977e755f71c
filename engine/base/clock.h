/* The clock. Every duration in the program is a signed number of nanoseconds. */
#pragma once

#include <stdint.h>
#include <sys/time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

#define TIMESTAMP_FORMAT "%Y-%m-%dT%H:%M:%SZ"

struct timestamp {
    char text[32];
};

/* Monotonic, and meaningful on this host only. */
int64_t clock_now(void);
/* The same, but it also runs while the machine sleeps. */
int64_t clock_since_boot(void);
/* The length of the kernel's timer tick. */
int64_t clock_tick(void);
/* The timeout for poll(): milliseconds left, rounded up, and 0 once the deadline has passed. */
int clock_poll_timeout(int64_t deadline);
struct timeval clock_timeval(int64_t duration);
/* The time of day, as 2026-01-05T02:00:00Z. */
struct timestamp clock_timestamp(void);
/* The same for an instant of clock_now(). */
struct timestamp clock_timestamp_at(int64_t instant);
/* Seconds since 1970; 0 unless the text is such a time. */
int64_t clock_timestamp_parse(const char *text);
