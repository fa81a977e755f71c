/* The findings on each broken pair, so that it is not probed again for every case. */
#pragma once

#include "diagnosis/evidence.h"

/* Ready for use when zeroed. */
struct probe_cache {
    void *tree;
};

/* Gives a failed case the findings of an earlier one, if they are recent and fit it. */
void probe_cache_recall(const struct probe_cache *probe_cache, struct evidence *evidence);
/* Keeps a failed case's findings, and forgets those that a pass has outdated. */
void probe_cache_note(struct probe_cache *probe_cache, const struct evidence *evidence);
void probe_cache_clear(struct probe_cache *probe_cache);
