/* The port and the route that `fabcheck as` takes, with only its own host's facts to go by. */
#pragma once

#include "model/shape.h"

/* What the stock command line says of the port. */
struct as_port_choice {
    const char *device; /* of a verbs test; NULL for the first */
    int device_port;
    struct address address; /* this side's; a wildcard while it is not known */
};

/* Sets `end` even on a failure; its port may be NULL. */
bool as_choose_route(const struct host *host, const struct as_port_choice *choice,
                     const struct params *params, const struct shape *shape, struct endpoint *end,
                     struct route *route, struct error *error);
