/* The part that `fabcheck as` plays: a stock command line, with its addresses and devices meaning
 * what they do to the stock program. */
#pragma once

#include "plan/plan.h"

/* Points into the words. */
struct as_args {
    int side;
    struct stock stock; /* but for its wait */
    const char *server; /* as it was typed; NULL for a server */
    const char *device; /* NULL for the first */
    int device_port;
};

/* Adds its cases to the plan: one, or those of a client's sweep. Looks names up. */
void as_args_read(struct as_args *args, struct plan *plan, char *const *words,
                  struct input_errors *errors);
