#include "traffic/timing.h"

#include "base/clock.h"

static void report(struct metrics *metrics, const struct histogram *trips, int parts)
{
    if (trips->count == 0)
        return;
    metrics_set(metrics, METRIC_LATENCY_MIN, trips->min / parts);
    metrics_set(metrics, METRIC_LATENCY_MEAN, trips->sum / trips->count / parts);
    metrics_set(metrics, METRIC_LATENCY_P50, histogram_percentile(trips, 500) / parts);
    metrics_set(metrics, METRIC_LATENCY_P99, histogram_percentile(trips, 990) / parts);
    metrics_set(metrics, METRIC_LATENCY_P999, histogram_percentile(trips, 999) / parts);
    metrics_set(metrics, METRIC_LATENCY_MAX, trips->max / parts);
}

void timing_report_latency(const struct side *side, const struct histogram *round_trips)
{
    report(&side->outcome->metrics, round_trips, 2);
}

void timing_report_fetch_latency(const struct side *side, const struct histogram *round_trips)
{
    report(&side->outcome->metrics, round_trips, 1);
}

int64_t timing_bandwidth(const struct side *side, int64_t messages, int64_t elapsed)
{
    double bits = 8.0 * (double)side_param(side, PARAM_SIZE) * (double)messages;
    return elapsed > 0 ? (int64_t)(bits * SECOND / (double)elapsed) : 0;
}

void timing_report_bandwidth(const struct side *side, int64_t messages, int64_t elapsed)
{
    if (elapsed > 0)
        metrics_set(&side->outcome->metrics, METRIC_BANDWIDTH,
                    timing_bandwidth(side, messages, elapsed));
}
