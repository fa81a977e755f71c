/* Ping-pong by RDMA writes. A side knows that a message has come when its last byte changes.
 * Payloads are written and compared outside the round trip, as in pingpong.h. */
#pragma once

#include "traffic/traffic.h"

extern const struct traffic traffic_write_latency;
