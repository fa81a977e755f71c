/* The JSON Schema of scenarios, made from the parameter table and the tests' descriptors. */
#pragma once

#include "base/json.h"

/* The caller deletes it. */
cJSON *schema_of_scenarios(void);
