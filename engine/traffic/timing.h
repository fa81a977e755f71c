/* Turning a side's timings into the latency and bandwidth metrics of its outcome. */
#pragma once

#include "base/histogram.h"
#include "model/peers.h"

/* Latency is half a round trip. An empty histogram reports nothing. */
void timing_report_latency(const struct side *side, const struct histogram *round_trips);
/* The latency of a read or an atomic is a whole round trip. */
void timing_report_fetch_latency(const struct side *side, const struct histogram *round_trips);
/* The bits a second of `messages` of the case's size that took `elapsed`. */
int64_t timing_bandwidth(const struct side *side, int64_t messages, int64_t elapsed);
void timing_report_bandwidth(const struct side *side, int64_t messages, int64_t elapsed);
