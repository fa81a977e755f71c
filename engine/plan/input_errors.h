/* The mistakes in one input, collected so that all are shown in one pass and in the file's order.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Both count from 1; a line of 0 stands for the input as a whole. */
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
    bool overflowed; /* there were more than are worth keeping */
};

/* The same text at the same place, as an alias brings about, is kept once. */
void input_errors_add(struct input_errors *errors, struct position position, const char *format,
                      ...) PRINTF_LIKE(3, 4);
/* "FILE:LINE:COLUMN: text", a line each. */
void input_errors_print(struct input_errors *errors, const char *file, FILE *out);
void input_errors_clear(struct input_errors *errors);
