/* --known-failures: a YAML list of {id: GLOB, reason: TEXT}. */
#pragma once

#include "base/json.h"
#include "plan/problems.h"

/* The caller deletes it. */
cJSON *known_failures_read(const char *path, struct problems *problems) NEVER_NULL;
/* The reason of the first that matches the id, with or without its repeat's number; or NULL. */
const char *known_failures_find(cJSON *known, const char *id);
/* Warns of each that no id has matched. */
void known_failures_tell_unused(const cJSON *known);
