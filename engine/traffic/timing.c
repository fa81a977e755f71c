#include "traffic/timing.h"

#include "base/clock.h"

void timing_report_latency(const struct side *side, const struct histogram *round_trips)
{
    cJSON *metrics = side->outcome->metrics;
    if (round_trips->count == 0)
        return;
    json_put_int(metrics, "latency_min_ns", round_trips->min / 2);
    json_put_int(metrics, "latency_p50_ns", histogram_percentile(round_trips, 500) / 2);
    json_put_int(metrics, "latency_p99_ns", histogram_percentile(round_trips, 990) / 2);
    json_put_int(metrics, "latency_p999_ns", histogram_percentile(round_trips, 999) / 2);
    json_put_int(metrics, "latency_max_ns", round_trips->max / 2);
}

void timing_report_bandwidth(const struct side *side, int64_t messages, int64_t elapsed)
{
    double bits = 8.0 * (double)side_param(side, PARAM_SIZE) * (double)messages;
    if (elapsed > 0)
        json_put_int(side->outcome->metrics, "bandwidth_bps",
                     (int64_t)(bits * SECOND / (double)elapsed));
}
