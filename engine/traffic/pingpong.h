/* Ping-pong by sends: the leader sends, the other side answers, and one message is in flight on
 * each connection. Payloads are written and compared outside the round trip that the leader times:
 * the leader does both between round trips, and the other side after it has answered.
 *
 * On UC and UD there is one connection. An answer there has the number of its message, so that a
 * late answer is timed from its own send. */
#pragma once

#include "traffic/traffic.h"

/* Not timed. */
extern const struct traffic traffic_exchange;
/* The leader reports latency and bandwidth. */
extern const struct traffic traffic_pingpong;
/* The leader reports only latency. */
extern const struct traffic traffic_send_latency;
