/* Rails: the ports that correspond across hosts. Every host has a place on every rail, so a dead or
 * missing port cannot drop out quietly. */
#pragma once

#include "plan/port_selection.h"

struct rail {
    char name[96];
    struct endpoint *members; /* one for each host, in the hosts' order */
    bool *left_out; /* likewise: the user has excluded it, or given the host no port here */
};

/* Points into the hosts. There is always at least one rail. */
struct rails {
    struct rail *list;
    size_t count, host_count;
    struct endpoint *untested; /* the ports that are on no rail */
    size_t untested_count;
};

/* After port_selection_add_missing(). */
void rails_find(struct rails *rails, const struct host *hosts, struct port_selection *selection);
void rails_clear(struct rails *rails);

/* An endpoint index numbers the members of all rails: host * number of rails + rail. */
static inline const struct endpoint *rails_endpoint(const struct rails *rails, size_t index)
{
    return &rails->list[index % rails->count].members[index / rails->count];
}
