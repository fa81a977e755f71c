/* How a run tells its caller what is happening. The controller itself prints nothing. */
#pragma once

#include "model/result.h"

struct run_progress {
    const char *id_prefix;           /* of the running case's ids */
    size_t case_index, case_count;   /* from 0 */
    size_t round_index, round_count; /* of that case */
    int64_t time_left;               /* an estimate; 0 or less if there is none */
};

/* What the calls are given lasts only for the call. */
struct run_observer {
    void (*result)(void *context, const struct result *result);
    void (*progress)(void *context, const struct run_progress *progress);
    /* The server of `fabcheck as` has begun to wait for its client. */
    void (*listening)(void *context, int port, int64_t wait);
    void *context;
};
