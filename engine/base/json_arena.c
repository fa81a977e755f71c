#include "base/json_arena.h"

#include <stdalign.h>
#include <sys/param.h>

enum {
    BLOCK_SIZE = 32 * 1024 /* a result's tree takes about 10 KiB */
};

struct json_arena_block {
    struct json_arena_block *older;
    size_t size, used;
    alignas(cJSON) char bytes[];
};

/* cJSON's hooks take no context. This is set only during json_arena_parse(). */
static struct json_arena *parsing_into;

static void *allocate(size_t size)
{
    size = roundup(size, alignof(cJSON));
    struct json_arena_block *block = parsing_into->newest;
    if (!block || size > block->size - block->used) {
        size_t block_size = MAX(size, BLOCK_SIZE);
        block = or_abort(malloc(sizeof(*block) + block_size));
        *block = (struct json_arena_block){parsing_into->newest, block_size, 0};
        parsing_into->newest = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

static void free_nothing(void *piece)
{
    (void)piece;
}

static void free_newest_block(struct json_arena *arena)
{
    struct json_arena_block *block = arena->newest;
    arena->newest = block->older;
    free(block);
}

const cJSON *json_arena_parse(struct json_arena *arena, const char *text, size_t size)
{
    while (arena->newest && arena->newest->older)
        free_newest_block(arena);
    if (arena->newest)
        arena->newest->used = 0;

    parsing_into = arena;
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free_nothing});
    const cJSON *tree = json_parse(text, size);
    json_init();
    parsing_into = NULL;
    return tree;
}

void json_arena_clear(struct json_arena *arena)
{
    while (arena->newest)
        free_newest_block(arena);
}
