/* A side's timings as the metrics of a result. */
#pragma once

#include "base/histogram.h"
#include "model/peers.h"

/* Latency is half a round trip. An empty histogram reports nothing. */
void timing_report_latency(const struct side *side, const struct histogram *round_trips);
/* That `messages` of the case's size took `elapsed`. */
void timing_report_bandwidth(const struct side *side, int64_t messages, int64_t elapsed);
