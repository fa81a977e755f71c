/* A run: every case of a plan on every pair of a fleet, into a journal. */
#pragma once

#include "controller/fleet.h"
#include "model/journal.h"
#include "plan/plan.h"
#include "reporters/terminal.h"

/* It owns none of this. */
struct run {
    const struct plan *plan;
    uint32_t seed;
    const char *only; /* a glob over ids, with or without their endpoints; or NULL */
    /* With --only and an id between them, these make the command that repeats a result. */
    const char *command_before, *command_after;
    struct journal *journal;
    struct terminal *terminal;
    int64_t results; /* journalled so far */
    bool failed;     /* a result was a failure */
};

/* False if it did not get through the plan: it was interrupted, or the journal cannot be written.
 */
bool run_plan(struct run *run, struct fleet *fleet, struct error *error);
