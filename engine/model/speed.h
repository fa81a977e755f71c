/* The one figure by which results of a case are compared: the bandwidth in each direction where it
 * is measured, else the median latency. */
#pragma once

#include "model/metrics.h"

struct speed {
    int64_t value; /* UNSET if neither was measured */
    bool is_latency;
};

static inline struct speed speed_of(const struct metrics *metrics)
{
    int64_t bandwidth =
        reading_or(metrics->of[METRIC_BANDWIDTH_SLOWER], metrics_get(metrics, METRIC_BANDWIDTH));
    if (bandwidth != UNSET)
        return (struct speed){bandwidth, false};
    return (struct speed){metrics_get(metrics, METRIC_LATENCY_P50), true};
}

/* From a stored result's "metrics", "peers" or "baseline". */
static inline struct speed speed_from_json(const cJSON *metrics)
{
    int64_t bandwidth =
        json_int(metrics, "bandwidth_slower_bps", json_int(metrics, "bandwidth_bps", UNSET));
    if (bandwidth != UNSET)
        return (struct speed){bandwidth, false};
    return (struct speed){json_int(metrics, "latency_p50_ns", UNSET), true};
}

/* Under the name that speed_from_json() reads. */
static inline void speed_to_json(struct speed speed, cJSON *json)
{
    if (speed.value != UNSET)
        json_put_int(json, speed.is_latency ? "latency_p50_ns" : "bandwidth_bps", speed.value);
}

static inline struct quantity speed_show(struct speed speed)
{
    return speed.is_latency ? units_duration(speed.value) : units_rate(speed.value);
}
