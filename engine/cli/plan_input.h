/* The plan that the words of `run` and `plan` ask for. */
#pragma once

#include "cli/options.h"
#include "plan/as_args.h"
#include "plan/host_list.h"

#define SET_OPTION(overrides) \
    { \
        "set", "KEY=VALUE", "in every test that has KEY; 'none' takes it out; may be repeated", \
            .list = &(overrides) \
    }

/* Prints every mistake, and returns false if there was one. The plan is then numbered. */
bool plan_input_read(struct plan *plan, const struct arguments *arguments,
                     const struct option_list *overrides);
/* The same for `as`. */
bool plan_input_read_as_args(struct plan *plan, struct as_args *args, char *const *words,
                             const struct option_list *overrides);
/* Whether each pair that the plan lists is of these hosts. */
bool plan_input_check_pairs(const struct plan *plan, const struct host_list *names,
                            struct error *error);
/* Prints them and clears them. True if there was none. */
bool input_errors_report(struct input_errors *errors, const char *source);
