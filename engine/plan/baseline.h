/* --baseline: whether each id passed in an earlier run's results.json, and at what speed. */
#pragma once

#include "base/json.h"

struct baseline_entry {
    bool passed;
    int64_t speed; /* the value of a struct speed; UNSET if there is none */
};

/* Ready for use when zeroed. */
struct baseline {
    bool given;
    void *tree;
};

/* `path` is a results.json or the folder that holds one. The file is parsed one result at a time,
 * to save memory. */
bool baseline_read(struct baseline *baseline, const char *path, struct error *error);
/* For a repeat that the baseline lacks, it returns the entry of the first repeat. */
struct baseline_entry baseline_find(const struct baseline *baseline, const char *id);
void baseline_clear(struct baseline *baseline);
