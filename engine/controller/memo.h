/* The findings on each broken pair, so that it is not probed again for every case. */
#pragma once

#include "diagnosis/evidence.h"

/* Ready for use when zeroed. */
struct memo {
    void *tree;
};

/* Gives a failed case the findings of an earlier one, if they are recent and fit it. */
void memo_recall(const struct memo *memo, struct evidence *evidence);
/* Keeps a failed case's findings, and forgets those that a pass has outdated. */
void memo_note(struct memo *memo, const struct evidence *evidence);
void memo_clear(struct memo *memo);
