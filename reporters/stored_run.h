/* Reads a stored run from whichever of its files is at hand. */
#pragma once

#include "model/journal_record.h"

struct stored_run_visitor {
    void (*host)(void *context, const cJSON *host);
    void (*result)(void *context, const struct stored_result *result);
    void *context;
};

/* `path` is a results folder, a journal or a results.json. Returns an object with the run's `path`,
 * `started`, `complete`, and `partial` for --only or --rerun; or NULL. */
cJSON *stored_run_read(const char *path, const struct stored_run_visitor *visitor,
                       struct error *error);
