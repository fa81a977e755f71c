/* Pairs that are named one by one: an array of {"server": "HOST[:DEVICE[:PORT]]", "client": ...}.
 */
#pragma once

#include "base/json.h"
#include "plan/yaml_tree.h"

/* Whether the value of `pairs` is that, and no pattern or list of patterns. */
bool pair_list_is_one(const struct node *value);
cJSON *pair_list_read(const struct node *value, struct input_errors *errors) NEVER_NULL;
void pair_list_add(cJSON *list, const char *server, const char *client);
