/* Memory for parsing many JSON texts in turn. cJSON allocates every value, key and string by
 * itself, which is a third of its time. An arena hands out one block piece by piece, and takes it
 * all back at once. */
#pragma once

#include "base/json.h"

struct json_arena_block;

/* Ready for use when zeroed. */
struct json_arena {
    struct json_arena_block *newest;
};

/* As json_parse(), but the tree belongs to the arena and lasts until the next call. cJSON's
 * allocation hooks are the whole process's, so no other thread may use cJSON meanwhile. */
const cJSON *json_arena_parse(struct json_arena *arena, const char *text, size_t size);
void json_arena_clear(struct json_arena *arena);
