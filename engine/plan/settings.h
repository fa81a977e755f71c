/* The parameter values that one test entry, or a scenario's defaults, sets: each is a list. */
#pragma once

#include "plan/input_errors.h"
#include "plan/pair_list.h"
#include "suite/suite.h"

struct axis {
    bool set;
    bool cleared;             /* by --set KEY=none */
    struct position position; /* of its key */
    int64_t *values;
    size_t count;
    struct address group;          /* the one value of a TYPE_GROUP */
    const struct pair_list *pairs; /* what PAIRS_LISTED stands for */
};

/* Ready for use when zeroed. */
struct settings {
    const struct test *test; /* NULL for defaults, and where the test's name was wrong */
    struct axis axes[PARAMS];
    bool from_command_line; /* as a command line, so the test's sweep may apply */
    bool every_size;        /* of that sweep */
    int64_t
        count_per_connection; /* if not 0, the default count: a stock total among the connections */
    int64_t total;            /* that total, as it was typed or by default */
    /* If not NULL, the flags that place a side count: each has its argument put here. */
    const char **as_flags;
};

/* Finds a parameter that the test has, or reports the name with a suggestion. */
bool settings_find(const struct settings *settings, const char *name, bool expect,
                   struct position position, enum param_id *id, struct input_errors *errors);
/* Parses a value and adds it to the parameter's list. `label` is what the user called it. */
void settings_add(struct settings *settings, enum param_id id, const char *label, const char *text,
                  struct position position, struct input_errors *errors);
/* Reports parameters that cannot be set together. */
void settings_check(const struct settings *settings, struct input_errors *errors);
/* The list that counts for a test: that of --set, else its own, else a default; or NULL. `defaults`
 * may be NULL. */
const struct axis *settings_axis(const struct settings *overrides, const struct settings *own,
                                 const struct settings *defaults, enum param_id id,
                                 struct input_errors *errors);
void settings_clear(struct settings *settings);
