/* Two endpoints that run a case together. */
#pragma once

#include "model/worker_job.h"

struct pair {
    struct endpoint ends[ENDS];
    /* Each end's endpoint index: its host's number, times the number of rails, plus its rail's
     * number. */
    size_t indexes[ENDS];
    size_t round; /* from 0 */
};
