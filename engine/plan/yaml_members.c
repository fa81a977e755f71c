#include "plan/yaml_members.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

bool member_is_first(struct input_errors *errors, const struct member *member, struct member *last)
{
    bool first = !last->key;
    if (!first && last->map == member->map)
        input_errors_add(errors, member->key->position, "'%s' is set twice; it is also on line %d",
                         member->key->text, last->key->position.line);
    *last = *member;
    return first;
}

void members_pick(struct input_errors *errors, struct member *members, size_t count,
                  const char *const *keys, size_t key_count, struct member *found)
{
    for (size_t k = 0; k < key_count; k++) {
        struct member last = {0};
        found[k] = last;
        for (size_t i = 0; i < count; i++) {
            if (!members[i].key || !text_same_word(members[i].key->text, keys[k]))
                continue;
            if (member_is_first(errors, &members[i], &last))
                found[k] = members[i];
            members[i].key = NULL;
        }
    }
}

bool key_is_extension(const struct node *key)
{
    return key->text[0] == '.' || strncmp(key->text, "x-", 2) == 0;
}

bool members_read(struct input_errors *errors, const struct node *map, const char *what,
                  const char *const *keys, size_t key_count, struct member *found)
{
    struct error known = {0};
    for (size_t k = 0; k < key_count; k++)
        error_append(&known, "%s%s", k == 0 ? "" : k + 1 < key_count ? ", " : " and ", keys[k]);
    if (map->kind != NODE_MAP) {
        input_errors_add(errors, map->position, "%s is a mapping with the keys %s", what,
                         known.message);
        return false;
    }
    size_t count;
    struct member *members = node_members(map, &count, errors);
    members_pick(errors, members, count, keys, key_count, found);
    for (size_t i = 0; i < count; i++) {
        const struct node *key = members[i].key;
        if (!key || key_is_extension(key))
            continue;
        struct suggestion suggestion = {.typed = key->text};
        for (size_t k = 0; k < key_count; k++)
            suggestion_offer(&suggestion, keys[k]);
        if (suggestion.best)
            input_errors_add(errors, key->position, "%s has no key '%s'; did you mean '%s'?", what,
                             key->text, suggestion.best);
        else
            input_errors_add(errors, key->position, "%s has no key '%.80s'; it has %s", what,
                             key->text, known.message);
    }
    free(members);
    return true;
}

bool member_is(struct input_errors *errors, const struct member *member, enum node_kind kind,
               const char *what)
{
    if (member->key && member->value->kind == NODE_NULL)
        input_errors_add(errors, member->key->position, "'%s' has no value; it takes %s",
                         member->key->text, what);
    else if (member->key && member->value->kind != kind)
        input_errors_add(errors, member->value->position, "'%s' takes %s", member->key->text, what);
    return member->key && member->value->kind == kind;
}

void member_check_version(struct input_errors *errors, const struct member *member,
                          const char *files, int version)
{
    int64_t typed;
    if (member_is(errors, member, NODE_TEXT, "a number") &&
        strcmp(member->value->text, "1.0") != 0 &&
        (!units_parse_integer(member->value->text, &typed) || typed != version))
        input_errors_add(errors, member->value->position,
                         "this release reads %s of version %d, not '%.40s'", files, version,
                         member->value->text);
}

const struct node *tree_read_file(struct tree *tree, const char *path, int limit,
                                  struct input_errors *errors)
{
    struct error error;
    size_t size;
    char *text = file_read(path, (size_t)limit * MIB, &size, &error);
    bool parsed = false;
    *tree = (struct tree){0};
    if (!text)
        input_errors_add(errors, (struct position){0}, "%s", error.message);
    else if (size > (size_t)limit * MIB)
        input_errors_add(errors, (struct position){0}, "the file is past its limit of %d MiB",
                         limit);
    else
        parsed = tree_parse(tree, text, size, errors);
    free(text);
    return parsed ? tree->root : NULL;
}
