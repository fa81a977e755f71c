/* A side that has only a stock program opposite it: which port it takes, and what it has proven. */
#pragma once

#include "base/text_list.h"
#include "diagnosis/evidence.h"

/* What a stock command line says of it. */
struct as_port_choice {
    const char *device; /* of a verbs test; NULL for the first */
    int device_port;
    struct address address; /* this side's; a wildcard while it is not known */
};

/* Sets `end` even on a failure; its port may be NULL. */
bool as_choose_route(const struct host *host, const struct as_port_choice *choice,
                     const struct params *params, const struct shape *shape, struct endpoint *end,
                     struct route *route, struct error *error);
bool as_check_proof(const struct evidence *evidence, struct error *error);
/* Adds what a pass has not shown. */
void as_warn(const struct evidence *evidence, struct text_list *warnings);
