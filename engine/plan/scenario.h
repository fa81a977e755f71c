/* Reading scenarios into a plan. The plan is fit to run only if no problem was added. */
#pragma once

#include "plan/plan.h"

enum {
    SCENARIO_VERSION = 1,
    LONGEST_NAME = 100
};

/* `text` has a NUL after its `size` bytes. `name` is used if the scenario gives itself none. */
void scenario_read_text(struct plan *plan, const char *text, size_t size, const char *name,
                        struct input_errors *errors);
void scenario_read_file(struct plan *plan, const char *path, struct input_errors *errors);
/* One --set KEY=VALUE, for the scenarios that are read after it. Of two for one key, the later
 * counts. */
void scenario_read_override(struct plan *plan, const char *text, struct input_errors *errors);
/* A scenario of one test, typed as the stock program's command line. */
void scenario_read_command(struct plan *plan, char *const *words, struct input_errors *errors);
