/* A timer whose signal interrupts this thread's blocking socket calls, so that they can keep a
 * deadline.
 *
 * An rsocket has no time-outs, and after an rpoll() has timed out, Debian 12's ignores the next
 * one's. So calls are left to block, and are interrupted several times a second. */
#pragma once

/* Blocks the signal. Call it before librdmacm starts its threads, so that they never get it. */
void sock_timer_block(void);
void sock_timer_unblock(void);
/* Starts the timer, and unblocks its signal. */
void sock_timer_start(void);
void sock_timer_stop(void);
