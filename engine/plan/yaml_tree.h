/* A YAML document as a tree that is safe to walk: no cycle, bounded depth, and a bounded size even
 * with every alias followed. */
#pragma once

#include "plan/input_errors.h"

enum node_kind {
    NODE_NULL,
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP
};

struct node {
    enum node_kind kind;
    struct position position;
    unsigned height, expanded_size; /* in levels and in nodes, with aliases followed */
    char *text;                     /* "" unless it is NODE_TEXT */
    const struct node **items;      /* of a map: a key, its value, the next key, ... */
    size_t count;
};

struct tree {
    const struct node *root; /* NULL for an empty document */
    struct node **nodes;
    size_t node_count;
};

/* Returns false if the text is not YAML or is past a limit. Call tree_clear() in either case. */
bool tree_parse(struct tree *tree, const char *text, size_t size, struct input_errors *errors);
void tree_clear(struct tree *tree);

struct member {
    const struct node *key, *value;
    const struct node *map; /* the mapping that holds it, which may be one merged with << */
};

/* A mapping's members, its own before those merged into it. Of several with one key, the first
 * applies; two from the same `map` are duplicates. The caller frees the array. */
struct member *node_members(const struct node *map, size_t *count, struct input_errors *errors);
