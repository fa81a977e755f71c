/* Counts of trials and failures, and the chance that two such counts differ by luck alone. Chances
 * are natural logarithms, since they can be too small for a double. */
#pragma once

#include <stddef.h>

struct tally {
    int trials, failures;
};

static inline struct tally tally_plus(struct tally a, struct tally b)
{
    return (struct tally){a.trials + b.trials, a.failures + b.failures};
}

static inline struct tally tally_minus(struct tally a, struct tally b)
{
    return (struct tally){a.trials - b.trials, a.failures - b.failures};
}

static inline int tally_passes(struct tally tally)
{
    return tally.trials - tally.failures;
}

static inline double tally_rate(struct tally tally)
{
    return tally.trials ? (double)tally.failures / tally.trials : 0;
}

/* The chance that `worse` would get as many of the failures, if all trials were alike: Fisher's
 * exact test, one-sided. It is 0, for certainty, unless `worse` has the higher rate. */
double tally_log_chance(struct tally worse, struct tally better);
/* The number of ways to choose `k` of `n`. A search that picks the worst of that many parts has so
 * many more chances to be fooled. */
double log_ways(size_t n, size_t k);
/* The log of the chance of just these outcomes, at their own rate of failure. */
double tally_log_likelihood(struct tally tally);
