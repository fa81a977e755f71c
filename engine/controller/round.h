/* Runs trials side by side from a common start, and hands each the messages of its workers. */
#pragma once

#include "controller/trial.h"

struct round {
    struct trial *trials;
    size_t count;
    int64_t first_number; /* on the wire; it takes BOUTS_PER_TRIAL numbers for each trial */
    /* Called once for each trial, as soon as its evidence is complete. */
    void (*finished)(void *context, const struct trial *trial);
    void *context;
};

void round_run(const struct round *round, struct court *court);
