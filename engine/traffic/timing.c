#include "traffic/timing.h"

#include "base/clock.h"

static void report(cJSON *metrics, const struct histogram *trips, int parts)
{
    if (trips->count == 0)
        return;
    json_put_int(metrics, "latency_min_ns", trips->min / parts);
    json_put_int(metrics, "latency_mean_ns", trips->sum / trips->count / parts);
    json_put_int(metrics, "latency_p50_ns", histogram_percentile(trips, 500) / parts);
    json_put_int(metrics, "latency_p99_ns", histogram_percentile(trips, 990) / parts);
    json_put_int(metrics, "latency_p999_ns", histogram_percentile(trips, 999) / parts);
    json_put_int(metrics, "latency_max_ns", trips->max / parts);
}

void timing_report_latency(const struct side *side, const struct histogram *round_trips)
{
    report(side->outcome->metrics, round_trips, 2);
}

void timing_report_fetch_latency(const struct side *side, const struct histogram *round_trips)
{
    report(side->outcome->metrics, round_trips, 1);
}

int64_t timing_bandwidth(const struct side *side, int64_t messages, int64_t elapsed)
{
    double bits = 8.0 * (double)side_param(side, PARAM_SIZE) * (double)messages;
    return elapsed > 0 ? (int64_t)(bits * SECOND / (double)elapsed) : 0;
}

void timing_report_bandwidth(const struct side *side, int64_t messages, int64_t elapsed)
{
    if (elapsed > 0)
        json_put_int(side->outcome->metrics, "bandwidth_bps",
                     timing_bandwidth(side, messages, elapsed));
}
