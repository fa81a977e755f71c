/* Runs trials side by side from a common start, and hands each the messages of its workers. */
#pragma once

#include "controller/pair_run.h"

struct round {
    struct pair_run *pair_runs;
    size_t count;
    int64_t first_number; /* on the wire; it takes GROUPS_PER_PAIR numbers for each trial */
    /* Called once for each trial, as soon as its evidence is complete. */
    void (*finished)(void *context, const struct pair_run *pair_run);
    void *context;
};

void round_run(const struct round *round, struct run_context *run_context);
