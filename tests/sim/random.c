#include "sim/random.h"

#include <math.h>

/* From this many expected successes on, their count is drawn from the normal distribution. */
#define MANY 50.0

/* The generator is SplitMix64. */
uint64_t sim_random_next(struct sim_random *random)
{
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

uint64_t sim_hash(uint64_t first, uint64_t second)
{
    return sim_random_next(
        &(struct sim_random){sim_random_next(&(struct sim_random){first}) ^ second});
}

double sim_random_uniform(struct sim_random *random)
{
    return ((double)(sim_random_next(random) >> 12) + 0.5) * 0x1p-52;
}

double sim_random_geometric(struct sim_random *random, double chance)
{
    if (chance <= 0)
        return INFINITY;
    return chance >= 1 ? 1 : floor(log(sim_random_uniform(random)) / log1p(-chance)) + 1;
}

static int64_t count_successes(struct sim_random *random, int64_t trials, double chance)
{
    double mean = (double)trials * chance;
    if (mean >= MANY) {
        double radius = sqrt(-2 * log(sim_random_uniform(random)));
        double normal = radius * cos(2 * M_PI * sim_random_uniform(random));
        return llround(fmin(fmax(mean + normal * sqrt(mean * (1 - chance)), 0), (double)trials));
    }
    int64_t successes = 0;
    for (double trial = 0; (trial += sim_random_geometric(random, chance)) <= (double)trials;)
        successes++;
    return successes;
}

int64_t sim_random_binomial(struct sim_random *random, int64_t trials, double chance)
{
    return chance > 0.5 ? trials - count_successes(random, trials, 1 - chance)
                        : count_successes(random, trials, chance);
}

double sim_chance_of_any(double chance, double trials)
{
    return chance >= 1 ? 1 : -expm1(trials * log1p(-chance));
}
