/* How each pair did in the retests of a whole run, which are no results and would else be lost. */
#pragma once

#include "base/key_index.h"
#include "diagnosis/tally.h"
#include "diagnosis/trial.h"

struct retested_pair {
    size_t indexes[ENDS]; /* the lesser first */
    struct tally tally;
};

/* Ready for use when zeroed. */
struct retest_counts {
    struct retested_pair *list;
    size_t count;
    struct key_index pairs;
};

/* Ignores a trial that is no retest, or no evidence. */
void retest_counts_add(struct retest_counts *counts, const struct trial *trial);
void retest_counts_clear(struct retest_counts *counts);
