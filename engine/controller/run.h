/* A run: every case of a plan on every pair of a fleet, into a journal. */
#pragma once

#include "controller/fleet.h"
#include "model/journal.h"
#include "plan/baseline.h"
#include "plan/known_failures.h"
#include "plan/pairing.h"
#include "plan/plan.h"
#include "reporters/terminal.h"

/* It owns none of this. */
struct run {
    const struct plan *plan;
    const struct rails *rails;
    const struct host_list *names;
    uint32_t seed;
    const char *only; /* a glob over ids, with or without their endpoints; or NULL */
    const struct baseline *baseline;
    struct known_failures *known_failures;
    int64_t lasts; /* the plan is repeated for this long */
    bool fail_fast;
    /* With --only and an id between them, these make the command that repeats a result. */
    const char *command_before, *command_after;
    struct journal *journal;
    struct terminal *terminal;

    int64_t results; /* journalled so far */
    bool failed;     /* a result was a failure, and no known one */
};

/* False if it did not get through the plan: it was interrupted, it failed fast, or the journal
 * cannot be written. */
bool run_plan(struct run *run, struct fleet *fleet, struct error *error);

static inline struct pairing_rule run_rule_of(const struct test_case *test_case,
                                              const struct host_list *names)
{
    return (struct pairing_rule){(enum pairs)test_case->params.value[PARAM_PAIRS],
                                 (enum rails_mode)test_case->params.value[PARAM_RAILS],
                                 test_case->pairs, names};
}
