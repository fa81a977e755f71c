/* Builds the plan from the arguments of `run`, `plan` or `as`: scenarios, a stock command line, and
 * --set. */
#pragma once

#include "cli/options.h"
#include "plan/as_args.h"
#include "plan/host_list.h"

#define SET_OPTION(overrides) \
    { \
        "set", "KEY=VALUE", \
            "set KEY in every test that has it; 'none' unsets it; may be repeated", \
            .list = &(overrides) \
    }

/* Fills the plan and numbers its repeats. Prints every error in the input, and returns false if
 * there was one. */
bool plan_input_read(struct plan *plan, const struct arguments *arguments,
                     const struct option_list *overrides);
/* The same for `fabcheck as`, which also fills `args`. */
bool plan_input_read_as_args(struct plan *plan, struct as_args *args, char *const *words,
                             const struct option_list *overrides);
/* Checks that every pair that the plan lists by name is on these hosts. */
bool plan_input_check_pairs(const struct plan *plan, const struct host_list *names,
                            struct error *error);
