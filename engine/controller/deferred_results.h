/* Results that cannot be judged before their case has run on all its pairs. They wait in a
 * temporary file, so memory does not grow with the pairs. */
#pragma once

#include <stdio.h>

#include "model/pair.h"

struct deferred_result {
    struct pair pair;
    bool had_company; /* others ran in its round */
    cJSON *json;
};

/* Ready for use when zeroed. */
struct deferred_results {
    FILE *file;
    int64_t count;
    bool leaving;
};

bool deferred_results_add(struct deferred_results *room, const struct deferred_result *result,
                          struct error *error);
/* The oldest, whose JSON the caller deletes. False once all have left, or with a cause in `error`;
 * the room is then as new. */
bool deferred_results_take(struct deferred_results *room, struct deferred_result *result,
                           struct error *error);
