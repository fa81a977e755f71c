/* A run of `fabcheck as`: one side of each case, on this host, opposite a stock program. */
#pragma once

#include "controller/fleet.h"
#include "model/journal.h"
#include "plan/as_args.h"
#include "reporters/terminal.h"

/* It owns none of this. */
struct as_run {
    const struct plan *plan;
    const struct as_args *part;
    uint32_t seed;
    const char *command; /* that repeats it */
    struct journal *journal;
    struct terminal *terminal;

    int64_t results; /* journalled so far */
    bool failed;
};

/* On the fleet's first host. False if it was interrupted, or the journal cannot be written. */
bool as_run_cases(struct as_run *as_run, struct fleet *fleet, struct error *error);
