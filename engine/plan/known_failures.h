/* --known-failures: a YAML list of {id: GLOB, reason: TEXT}. */
#pragma once

#include "base/json.h"
#include "plan/input_errors.h"

/* The caller deletes it. */
cJSON *known_failures_read(const char *path, struct input_errors *errors) NEVER_NULL;
/* The reason of the first that matches the id, with or without its repeat's number; or NULL. */
const char *known_failures_find(cJSON *known, const char *id);
/* Warns of each that no id has matched. */
void known_failures_warn_unused(const cJSON *known);
