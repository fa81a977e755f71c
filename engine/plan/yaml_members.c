#include "plan/yaml_members.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

bool member_counts(struct problems *problems, const struct member *member, struct member *last)
{
    bool first = !last->key;
    if (!first && last->map == member->map)
        problems_add(problems, member->key->place, "'%s' is set twice; it is also on line %d",
                     member->key->text, last->key->place.line);
    *last = *member;
    return first;
}

void members_pick(struct problems *problems, struct member *members, size_t count,
                  const char *const *keys, size_t key_count, struct member *found)
{
    for (size_t k = 0; k < key_count; k++) {
        struct member last = {0};
        found[k] = last;
        for (size_t i = 0; i < count; i++) {
            if (!members[i].key || !text_same_word(members[i].key->text, keys[k]))
                continue;
            if (member_counts(problems, &members[i], &last))
                found[k] = members[i];
            members[i].key = NULL;
        }
    }
}

bool key_is_users_own(const struct node *key)
{
    return key->text[0] == '.' || strncmp(key->text, "x-", 2) == 0;
}

bool members_read(struct problems *problems, const struct node *map, const char *what,
                  const char *const *keys, size_t key_count, struct member *found)
{
    struct error known = {0};
    for (size_t k = 0; k < key_count; k++)
        error_append(&known, "%s%s", k == 0 ? "" : k + 1 < key_count ? ", " : " and ", keys[k]);
    if (map->kind != NODE_MAP) {
        problems_add(problems, map->place, "%s is a mapping with the keys %s", what, known.message);
        return false;
    }
    size_t count;
    struct member *members = node_members(map, &count, problems);
    members_pick(problems, members, count, keys, key_count, found);
    for (size_t i = 0; i < count; i++) {
        const struct node *key = members[i].key;
        if (!key || key_is_users_own(key))
            continue;
        struct suggestion suggestion = {.typed = key->text};
        for (size_t k = 0; k < key_count; k++)
            suggestion_offer(&suggestion, keys[k]);
        if (suggestion.best)
            problems_add(problems, key->place, "%s has no key '%s'; did you mean '%s'?", what,
                         key->text, suggestion.best);
        else
            problems_add(problems, key->place, "%s has no key '%.80s'; it has %s", what, key->text,
                         known.message);
    }
    free(members);
    return true;
}

bool member_is(struct problems *problems, const struct member *member, enum node_kind kind,
               const char *what)
{
    if (member->key && member->value->kind == NODE_NULL)
        problems_add(problems, member->key->place, "'%s' has no value; it takes %s",
                     member->key->text, what);
    else if (member->key && member->value->kind != kind)
        problems_add(problems, member->value->place, "'%s' takes %s", member->key->text, what);
    return member->key && member->value->kind == kind;
}

void member_check_version(struct problems *problems, const struct member *member, const char *files,
                          int version)
{
    int64_t typed;
    if (member_is(problems, member, NODE_TEXT, "a number") &&
        strcmp(member->value->text, "1.0") != 0 &&
        (!units_parse_integer(member->value->text, &typed) || typed != version))
        problems_add(problems, member->value->place,
                     "this release reads %s of version %d, not '%.40s'", files, version,
                     member->value->text);
}

const struct node *tree_read_file(struct tree *tree, const char *path, int limit,
                                  struct problems *problems)
{
    struct error error;
    size_t size;
    char *text = file_read(path, (size_t)limit * MIB, &size, &error);
    bool parsed = false;
    *tree = (struct tree){0};
    if (!text)
        problems_add(problems, (struct place){0}, "%s", error.message);
    else if (size > (size_t)limit * MIB)
        problems_add(problems, (struct place){0}, "the file is past its limit of %d MiB", limit);
    else
        parsed = tree_parse(tree, text, size, problems);
    free(text);
    return parsed ? tree->root : NULL;
}
