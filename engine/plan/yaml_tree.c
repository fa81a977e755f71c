#include "plan/yaml_tree.h"

#include <search.h>
#include <string.h>
#include <sys/param.h>
#include <yaml.h>

enum {
    MOST_LEVELS = 32,
    MOST_EXPANDED_NODES = 2000000
};

struct anchor {
    char *name;
    const struct node *node;
};

struct reader {
    yaml_parser_t parser;
    const char *text;
    size_t size;
    struct tree *tree;
    struct input_errors *errors;
    void *anchors;
    struct node *open[MOST_LEVELS];
    int depth;
};

static struct position position_of(yaml_mark_t mark)
{
    return (struct position){(int)mark.line + 1, (int)mark.column + 1};
}

static bool fail_at(struct reader *reader, struct position position, const char *why)
{
    input_errors_add(reader->errors, position, "%s", why);
    return false;
}

static bool line_has(const struct reader *reader, yaml_mark_t mark, const char *needle)
{
    const char *line = reader->text;
    for (size_t i = 0; i < mark.line && line; i++)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    return line && memmem(line, strcspn(line, "\n"), needle, strlen(needle));
}

/* A no-break space after ':' or '-' turns the line into plain text, and the parser fails only on a
 * later line. Returns the number of the last line with one, up to the mark's line; or 0. */
static size_t line_with_no_break_space(const struct reader *reader, yaml_mark_t mark)
{
    size_t line = 1, found = 0;
    for (const char *at = reader->text; *at && line <= mark.line + 1; line += *at++ == '\n')
        if (strncmp(at, "\xc2\xa0", 2) == 0 &&
            (line == mark.line + 1 || at == reader->text || strchr(":- \n", at[-1])))
            found = line;
    return found;
}

/* libyaml has no codes for its syntax errors, only these fixed texts. */
static bool suggests_bad_indentation(const yaml_parser_t *parser)
{
    const char *problem = parser->problem ? parser->problem : "";
    return strstr(problem, "expected key") || strstr(problem, "'-' indicator") ||
           strstr(problem, "mapping values");
}

static bool explain_syntax(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_READER_ERROR) {
        struct position position = {1, 1};
        for (size_t i = 0; i < MIN(parser->problem_offset, reader->size); i++)
            position = reader->text[i] == '\n'
                           ? (struct position){position.line + 1, 1}
                           : (struct position){position.line, position.column + 1};
        input_errors_add(reader->errors, position, "%s; save the file as UTF-8", parser->problem);
        return false;
    }
    struct error error;
    error_set(&error, CAUSE_UNKNOWN, "this is not valid YAML: %s",
              parser->problem ? parser->problem : "unknown error");
    if (parser->context)
        error_append(&error, " %s (from line %zu)", parser->context, parser->context_mark.line + 1);
    size_t no_break = line_with_no_break_space(reader, parser->problem_mark);
    if (line_has(reader, parser->problem_mark, "\t"))
        error_append(&error, "; this line has a tab, and YAML is indented with spaces");
    else if (no_break)
        error_append(&error, "; line %zu has a no-break space, and YAML takes plain ones",
                     no_break);
    else if (suggests_bad_indentation(parser))
        error_append(&error, "; check the indentation, and that a space follows each ':' and '-'");
    return fail_at(reader, position_of(parser->problem_mark), error.message);
}

static int compare_anchors(const void *a, const void *b)
{
    return strcmp(((const struct anchor *)a)->name, ((const struct anchor *)b)->name);
}

static void free_anchor(void *anchor)
{
    free(((struct anchor *)anchor)->name);
    free(anchor);
}

static struct node *node_new(struct reader *reader, enum node_kind kind, const yaml_event_t *event,
                             const yaml_char_t *anchor_name, const char *text)
{
    /* The text shares the node's allocation, since a file may have half a million nodes. */
    struct node *node = xcalloc(1, sizeof(*node) + strlen(text) + 1);
    *node = (struct node){kind, position_of(event->start_mark), .expanded_size = 1,
                          .text = (char *)(node + 1)};
    memcpy(node->text, text, strlen(text) + 1);
    *APPEND(reader->tree->nodes, reader->tree->node_count) = node;
    if (anchor_name) {
        struct anchor *anchor = xcalloc(1, sizeof(*anchor));
        anchor->name = xstrdup((const char *)anchor_name);
        struct anchor *known =
            *(struct anchor **)or_abort(tsearch(anchor, &reader->anchors, compare_anchors));
        known->node = node;
        if (known != anchor)
            free_anchor(anchor);
    }
    return node;
}

static bool too_deep(struct reader *reader, struct position position)
{
    return fail_at(reader, position, "this is past the limit of 32 levels of nesting");
}

/* Adds a finished node to the collection that is open, or makes it the root. */
static bool attach(struct reader *reader, const struct node *node, struct position position)
{
    if (reader->depth + node->height > MOST_LEVELS)
        return too_deep(reader, position);
    if (reader->depth == 0) {
        if (node->kind == NODE_NULL)
            return true;
        if (reader->tree->root)
            return fail_at(reader, node->position,
                           "a second YAML document starts here; give each scenario its own file");
        reader->tree->root = node;
        return true;
    }
    struct node *parent = reader->open[reader->depth - 1];
    *APPEND(parent->items, parent->count) = node;
    parent->height = MAX(parent->height, node->height + 1);
    parent->expanded_size += node->expanded_size;
    return parent->expanded_size <= MOST_EXPANDED_NODES ||
           fail_at(reader, position, "the aliases expand past the limit of 2,000,000 values");
}

static bool read_scalar(struct reader *reader, const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    struct position position = position_of(event->start_mark);
    if (strlen(text) != event->data.scalar.length)
        return fail_at(reader, position, "this text holds a NUL character");
    bool null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
    return attach(reader,
                  node_new(reader, null ? NODE_NULL : NODE_TEXT, event, event->data.scalar.anchor,
                           null ? "" : text),
                  position);
}

static bool read_alias(struct reader *reader, const yaml_event_t *event)
{
    struct position position = position_of(event->start_mark);
    struct anchor wanted = {.name = (char *)event->data.alias.anchor};
    struct anchor **found = tfind(&wanted, &reader->anchors, compare_anchors);
    if (!found) {
        input_errors_add(reader->errors, position, "no anchor &%.80s stands before this alias",
                         wanted.name);
        return false;
    }
    for (int level = 0; level < reader->depth; level++)
        if (reader->open[level] == (*found)->node)
            return fail_at(reader, position, "this alias stands inside what it refers to");
    return attach(reader, (*found)->node, position);
}

static bool open_collection(struct reader *reader, enum node_kind kind, const yaml_event_t *event,
                            const yaml_char_t *anchor)
{
    if (reader->depth == MOST_LEVELS)
        return too_deep(reader, position_of(event->start_mark));
    struct node *node = node_new(reader, kind, event, anchor, "");
    node->height = 1;
    reader->open[reader->depth++] = node;
    return true;
}

static bool read_event(struct reader *reader, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return read_scalar(reader, event);
    case YAML_ALIAS_EVENT:
        return read_alias(reader, event);
    case YAML_SEQUENCE_START_EVENT:
        return open_collection(reader, NODE_LIST, event, event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return open_collection(reader, NODE_MAP, event, event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        if (reader->depth == 0)
            return false;
        reader->depth--;
        return attach(reader, reader->open[reader->depth], reader->open[reader->depth]->position);
    default:
        return true;
    }
}

bool tree_parse(struct tree *tree, const char *text, size_t size, struct input_errors *errors)
{
    *tree = (struct tree){0};
    struct reader reader = {.text = text, .size = size, .tree = tree, .errors = errors};
    or_abort(yaml_parser_initialize(&reader.parser) ? &reader : NULL);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, size);

    bool ok = true;
    for (bool more = true; ok && more;) {
        yaml_event_t event;
        ok = yaml_parser_parse(&reader.parser, &event) ? read_event(&reader, &event)
                                                       : explain_syntax(&reader);
        more = event.type != YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    tdestroy(reader.anchors, free_anchor);
    yaml_parser_delete(&reader.parser);
    return ok;
}

void tree_clear(struct tree *tree)
{
    for (size_t i = 0; i < tree->node_count; i++) {
        free(tree->nodes[i]->items);
        free(tree->nodes[i]);
    }
    free(tree->nodes);
    *tree = (struct tree){0};
}

struct collection {
    struct member *members;
    size_t count;
    const struct node *seen[256]; /* a map that is merged twice adds nothing the second time */
    size_t seen_count;
    struct input_errors *errors;
};

static bool is_merge_key(const struct node *key)
{
    return strcmp(key->text, "<<") == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): no tree is deeper than DEEPEST
static void collect(struct collection *collection, const struct node *map)
{
    for (size_t i = 0; i < collection->seen_count; i++)
        if (collection->seen[i] == map)
            return;
    if (map->kind != NODE_MAP || collection->seen_count == LENGTH(collection->seen)) {
        input_errors_add(collection->errors, map->position,
                         "<< merges a mapping, or a list of up to %zu",
                         LENGTH(collection->seen) - 1);
        return;
    }
    collection->seen[collection->seen_count++] = map;

    for (size_t i = 0; i < map->count; i += 2) {
        if (map->items[i]->kind != NODE_TEXT)
            input_errors_add(collection->errors, map->items[i]->position, "a key must be a word");
        else if (!is_merge_key(map->items[i]))
            *APPEND(collection->members, collection->count) =
                (struct member){map->items[i], map->items[i + 1], map};
    }
    for (size_t i = 0; i < map->count; i += 2) {
        const struct node *merged = map->items[i + 1];
        if (!is_merge_key(map->items[i]))
            continue;
        for (size_t j = 0; j < (merged->kind == NODE_LIST ? merged->count : 1); j++)
            collect(collection, merged->kind == NODE_LIST ? merged->items[j] : merged);
    }
}

struct member *node_members(const struct node *map, size_t *count, struct input_errors *errors)
{
    struct collection collection = {.errors = errors};
    collect(&collection, map);
    *count = collection.count;
    return collection.members;
}
