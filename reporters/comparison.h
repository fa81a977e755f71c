/* What differs between two stored runs. schemas/compare.schema.json describes the JSON. */
#pragma once

#include "base/json.h"

/* Each is a results folder, a journal or a results.json. NULL if one cannot be read. */
cJSON *comparison_make(const char *old_path, const char *new_path, struct error *error);
