#include "diagnosis/tally.h"

#include <math.h>

double log_ways(size_t n, size_t k)
{
    return lgamma((double)n + 1) - lgamma((double)k + 1) - lgamma((double)(n - k) + 1);
}

double tally_log_chance(struct tally worse, struct tally better)
{
    if (better.trials == 0 || tally_rate(worse) <= tally_rate(better))
        return 0;
    struct tally all = tally_plus(worse, better);
    double first = log_ways((size_t)worse.trials, (size_t)worse.failures) +
                   log_ways((size_t)better.trials, (size_t)better.failures) -
                   log_ways((size_t)all.trials, (size_t)all.failures);
    /* Each further term moves one failure over, and is a share of the term before it. */
    double sum = 1, term = 1;
    for (int moved = 0; term > 1e-9; moved++) {
        term *= (double)(tally_passes(worse) - moved) / (worse.failures + moved + 1) *
                (better.failures - moved) / (tally_passes(better) + moved + 1);
        sum += term;
    }
    return fmin(first + log(sum), 0);
}

double tally_log_likelihood(struct tally tally)
{
    double rate = tally_rate(tally);
    return (tally.failures ? tally.failures * log(rate) : 0) +
           (tally_passes(tally) ? tally_passes(tally) * log(1 - rate) : 0);
}
