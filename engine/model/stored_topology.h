/* The journal's `topology` record as typed values: what was found wrong, and how the cables compare
 * with the plan. Like the other records, it borrows its texts from its JSON. */
#pragma once

#include "model/journal_record.h"

struct stored_finding {
    struct stored_explanation explanation; /* its cause may be "" */
    const cJSON *link;                     /* the cable that it is about; may be NULL */
    const char *host, *device;             /* "" unless it is about one */
    int64_t device_port;
    bool is_problem; /* the run fails; else it is a note */
};

/* The plan's cables. All are 0 without a plan. */
struct stored_cabling {
    int64_t cables, as_planned, ports_not_checked, miscabled, not_checked;
};

/* Ready for use when zeroed. It owns `findings`. */
struct stored_topology {
    struct stored_finding *findings; /* the problems come first */
    size_t finding_count, problem_count;
    struct stored_cabling cabling;
};

/* Replaces what was read before. */
void stored_topology_read(struct stored_topology *topology, const cJSON *json);
void stored_topology_clear(struct stored_topology *topology);
