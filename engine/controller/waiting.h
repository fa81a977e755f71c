/* Results that cannot be judged before their case has run on all its pairs. They wait in a
 * temporary file, so memory does not grow with the pairs. */
#pragma once

#include <stdio.h>

#include "model/pair.h"

struct waiting_result {
    struct pair pair;
    bool had_company; /* others ran in its round */
    cJSON *json;
};

/* Ready for use when zeroed. */
struct waiting_room {
    FILE *file;
    int64_t count;
    bool leaving;
};

bool waiting_add(struct waiting_room *room, const struct waiting_result *result,
                 struct error *error);
/* The oldest, whose JSON the caller deletes. False once all have left, or with a cause in `error`;
 * the room is then as new. */
bool waiting_take(struct waiting_room *room, struct waiting_result *result, struct error *error);
