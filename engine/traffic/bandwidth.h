/* The bandwidth tests, and the latency tests of reads and atomics: a pipeline on each thread, and
 * the figures of them all. */
#pragma once

#include "traffic/traffic.h"

/* Requests of the shape's operation, as many at once as the depths allow. */
extern const struct traffic traffic_bandwidth;
/* One request at a time, each timed. */
extern const struct traffic traffic_fetch_latency;
