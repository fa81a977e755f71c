/* Collects the errors in one input, such as a scenario, so that the user sees all of them at once
 * and in the file's order. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* A position in an input file. Both count from 1; line 0 means the input as a whole. */
struct position {
    int line, column;
};

struct input_error {
    struct position position;
    char *text;
};

/* Ready for use when zeroed. */
struct input_errors {
    struct input_error *list;
    size_t count;
    bool overflowed; /* more errors were added than are kept */
};

/* A duplicate of an error at the same position, as a YAML alias can cause, is dropped. */
void input_errors_add(struct input_errors *errors, struct position position, const char *format,
                      ...) PRINTF_LIKE(3, 4);
/* Prints "FILE:LINE:COLUMN: text" for each error. */
void input_errors_print(struct input_errors *errors, const char *file, FILE *out);
/* Prints the errors on standard error, and clears them. Returns true if there was none. */
bool input_errors_report(struct input_errors *errors, const char *file);
void input_errors_clear(struct input_errors *errors);
