/* A small process that forks the agent's sessions, so that they inherit none of its secrets,
 * descriptors or library state. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct nursery {
    pid_t pid;
    int fd; /* turns readable only if the nursery dies */
};

bool nursery_open(struct nursery *nursery, struct error *error);
/* A socket to a new session, or -1. Closing it kills the session, even one that is frozen. */
int nursery_start_session(const struct nursery *nursery, struct error *error);
void nursery_close(struct nursery *nursery);
