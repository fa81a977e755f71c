/* Reads the stock command line of `fabcheck as`. Unlike in a scenario, the flags that name an
 * address, a device or a port have their stock meaning here. */
#pragma once

#include "plan/plan.h"

/* Its strings point into the command line. */
struct as_args {
    int side;
    struct stock stock; /* the caller sets stock.wait */
    const char *server; /* the server's address as typed; NULL if this side is the server */
    const char *device; /* NULL for the first device */
    int device_port;
};

/* Adds the command line's case to the plan, or several for a client's sweep. It resolves host
 * names, so it may block. */
void as_args_read(struct as_args *args, struct plan *plan, char *const *words,
                  struct input_errors *errors);
