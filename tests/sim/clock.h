/* Simulated time. It stands still while the process has work, and jumps to the next timer when the
 * event loop would sleep. The monotonic clock of the whole process, libevent's too, is this one. */
#pragma once

#include <event2/event.h>
#include <stdint.h>

/* Nanoseconds since the simulation began. */
int64_t sim_now(void);
/* Sets a timer of the loop, which fires within a millisecond after that instant; INT64_MAX clears
 * it. */
void sim_timer_set(struct event *timer, int64_t instant);
