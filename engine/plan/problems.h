/* The mistakes in one input, collected so that all are shown in one pass and in the file's order.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Both count from 1; a line of 0 stands for the input as a whole. */
struct place {
    int line, column;
};

struct problem {
    struct place place;
    char *text;
};

/* Ready for use when zeroed. */
struct problems {
    struct problem *list;
    size_t count;
    bool overflowed; /* there were more than are worth keeping */
};

/* The same text at the same place, as an alias brings about, is kept once. */
void problems_add(struct problems *problems, struct place place, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* "FILE:LINE:COLUMN: text", a line each. */
void problems_print(struct problems *problems, const char *file, FILE *out);
void problems_clear(struct problems *problems);
