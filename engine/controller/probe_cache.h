/* The probes of each broken pair, kept so that the pair is not probed again for every case. */
#pragma once

#include "diagnosis/evidence.h"

/* Ready for use when zeroed. */
struct probe_cache {
    void *tree;
};

/* Gives a failed case the probes of an earlier one, if they are recent and explain its failure. */
void probe_cache_recall(const struct probe_cache *cache, struct evidence *evidence);
/* Keeps a failed case's probes, and forgets those that a pass has outdated. */
void probe_cache_note(struct probe_cache *cache, const struct evidence *evidence);
void probe_cache_clear(struct probe_cache *cache);
