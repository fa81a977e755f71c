/* Percentiles of any number of durations, in constant memory.
 *
 * Each power of two is split into 128 buckets, and a percentile is the middle of its bucket. A
 * bucket is at most 1/128 of its lowest value wide, so the error is at most 1/256: 0.4%.
 * Values below 256, the least and the greatest are exact. */
#pragma once

#include <stdint.h>

enum {
    HISTOGRAM_BITS = 7,
    HISTOGRAM_BUCKETS = (64 - HISTOGRAM_BITS) << HISTOGRAM_BITS
};

/* Ready for use when zeroed. */
struct histogram {
    int64_t count, sum, min, max;
    int64_t buckets[HISTOGRAM_BUCKETS];
};

/* `value` is not negative. */
void histogram_add(struct histogram *histogram, int64_t value);
/* The least value that `per_mille` thousandths of the samples do not exceed. */
int64_t histogram_percentile(const struct histogram *histogram, int per_mille);
