/* Random numbers that are the same for the same seed, on every machine. */
#pragma once

#include <stdint.h>

/* Any state will do as a seed. */
struct sim_random {
    uint64_t state;
};

uint64_t sim_hash(uint64_t first, uint64_t second);
uint64_t sim_random_next(struct sim_random *random);
/* Above 0 and below 1. */
double sim_random_uniform(struct sim_random *random);
/* The number of the first trial that succeeds, from 1; infinity if `chance` is 0. */
double sim_random_geometric(struct sim_random *random, double chance);
/* How many of the trials succeed. */
int64_t sim_random_binomial(struct sim_random *random, int64_t trials, double chance);
/* The chance that at least one of the trials succeeds. */
double sim_chance_of_any(double chance, double trials);
