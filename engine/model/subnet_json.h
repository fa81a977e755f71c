/* A subnet as an agent sends it, and as `topology --json` has it under `subnets`.
 * schemas/topology.schema.json describes it. */
#pragma once

#include "model/subnet.h"

enum {
    /* With those that have no cable. It bounds the memory that a file or an agent can ask for. */
    MOST_SUBNET_PORTS = 500000
};

cJSON *subnet_to_json(const struct subnet *subnet) NEVER_NULL;
/* It leaves out the forwarding tables. The subnet needs subnet_clear() even after a failure. */
bool subnet_from_json(struct subnet *subnet, const cJSON *json, struct error *error);

/* Two hexadecimal digits for each LID. The caller frees it. */
char *routes_to_text(const uint8_t *routes, size_t count) NEVER_NULL;
/* False unless the text begins with so many. */
bool routes_from_text(uint8_t *routes, size_t count, const char *text);
