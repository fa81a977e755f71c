/* Two endpoints that take a case together. */
#pragma once

#include "model/job.h"

struct pair {
    struct endpoint ends[ENDS];
    /* Each end's place among all rails' members: its host's number, times the number of rails, plus
     * its rail's. */
    size_t seats[ENDS];
    size_t round; /* from 0 */
};
