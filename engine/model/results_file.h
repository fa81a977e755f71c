/* Reading a results.json of any size, in the memory of one result. */
#pragma once

#include "base/json.h"

/* Gets each member in turn; but for "results", each element. */
typedef void results_file_visitor(void *context, const char *key, const cJSON *value);

/* `path` is the file, or its folder. `what` stands before its name in a message. */
bool results_file_read(const char *path, const char *what, results_file_visitor *visit,
                       void *context, struct error *error);
