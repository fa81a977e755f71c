/* --known-failures: a YAML list of {id: GLOB, reason: TEXT}, for results that are allowed to fail.
 */
#pragma once

#include "plan/input_errors.h"

struct known_failure {
    char *id_glob, *reason;
    bool matched; /* by an id that was looked up */
};

/* Ready for use when zeroed. */
struct known_failures {
    struct known_failure *list;
    size_t count;
};

void known_failures_read(struct known_failures *known, const char *path,
                         struct input_errors *errors);
/* The reason of the first entry that matches the id, with or without its repeat number; or NULL. */
const char *known_failures_find(struct known_failures *known, const char *id);
/* Prints a warning for each entry that no id has matched. */
void known_failures_warn_unused(const struct known_failures *known);
void known_failures_clear(struct known_failures *known);
