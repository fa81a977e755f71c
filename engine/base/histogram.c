#include "base/histogram.h"

#include <sys/param.h>

void histogram_add(struct histogram *histogram, int64_t value)
{
    int top_bit = 63 - __builtin_clzll((uint64_t)value | 1);
    int shift = MAX(top_bit - HISTOGRAM_BITS, 0);
    histogram->buckets[(shift << HISTOGRAM_BITS) + (value >> shift)]++;
    histogram->min = histogram->count ? MIN(histogram->min, value) : value;
    histogram->max = MAX(histogram->max, value);
    histogram->sum += value;
    histogram->count++;
}

static int64_t bucket_middle(int bucket)
{
    int shift = MAX((bucket >> HISTOGRAM_BITS) - 1, 0);
    int64_t lowest = (int64_t)(bucket - (shift << HISTOGRAM_BITS)) << shift;
    return lowest + (INT64_C(1) << shift) / 2;
}

int64_t histogram_percentile(const struct histogram *histogram, int per_mille)
{
    int64_t rank = (histogram->count * per_mille + 999) / 1000;
    if (rank >= histogram->count)
        return histogram->max;
    int bucket = 0;
    for (int64_t seen = histogram->buckets[0]; seen < rank; seen += histogram->buckets[bucket])
        bucket++;
    int64_t value = bucket_middle(bucket);
    return MIN(MAX(value, histogram->min), histogram->max);
}
