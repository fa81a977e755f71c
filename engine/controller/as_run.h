/* A run of `fabcheck as`: one side of each case, on this host, opposite a stock program. */
#pragma once

#include "controller/fleet.h"
#include "controller/run_observer.h"
#include "controller/run_records.h"
#include "plan/as_args.h"

/* It owns none of this. */
struct as_config {
    const struct plan *plan;
    const struct as_args *args;
    uint32_t seed;
    const char *command; /* that repeats the run */
    struct journal *journal;
    struct run_observer observer;
};

/* On the fleet's first host. False if it was interrupted, or the journal cannot be written. It sets
 * `totals` either way. */
bool as_run(const struct as_config *config, struct fleet *fleet, struct run_totals *totals,
            struct error *error);
