/* --baseline: what an earlier run's results.json says of each id. */
#pragma once

#include "base/json.h"

struct baseline_entry {
    bool passed;
    int64_t speed; /* as speed.h has it; UNSET if there is none */
};

/* Ready for use when zeroed. */
struct baseline {
    bool given;
    void *tree;
};

/* `path` may be the folder that holds it. It is read a result at a time. */
bool baseline_read(struct baseline *baseline, const char *path, struct error *error);
/* A repeat that it lacks takes the first's. */
struct baseline_entry baseline_find(const struct baseline *baseline, const char *id);
void baseline_clear(struct baseline *baseline);
