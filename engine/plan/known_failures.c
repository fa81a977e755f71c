#include "plan/known_failures.h"

#include <string.h>

#include "base/text.h"
#include "model/id.h"
#include "plan/yaml_members.h"

static void read_entry(struct known_failures *known, const struct node *entry,
                       struct input_errors *errors)
{
    static const char *const keys[] = {"id", "reason"};
    struct member found[LENGTH(keys)];
    if (!members_read(errors, entry, "a known failure", keys, LENGTH(keys), found))
        return;
    size_t valid = 0;
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (!found[i].key)
            input_errors_add(errors, entry->position, "this known failure needs its '%s'", keys[i]);
        valid += member_is(errors, &found[i], NODE_TEXT, "a text, in quotes if it has brackets");
    }
    if (valid == LENGTH(keys))
        *APPEND(known->list, known->count) = (struct known_failure){
            .id_glob = xstrdup(found[0].value->text), .reason = xstrdup(found[1].value->text)};
}

void known_failures_read(struct known_failures *known, const char *path,
                         struct input_errors *errors)
{
    struct tree tree;
    const struct node *root = tree_read_file(&tree, path, 1, errors);
    if (root && root->kind != NODE_LIST && root->kind != NODE_NULL)
        input_errors_add(
            errors, root->position,
            "known failures are a list, with entries such as - {id: '*gpu07:*', reason: "
            "ticket 42}");
    for (size_t i = 0; root && root->kind == NODE_LIST && i < root->count; i++)
        read_entry(known, root->items[i], errors);
    tree_clear(&tree);
}

const char *known_failures_find(struct known_failures *known, const char *id)
{
    if (known->count == 0)
        return NULL;
    char *first = or_abort(strndup(id, id_first_length(id)));
    const char *reason = NULL;
    for (struct known_failure *entry = known->list; entry < known->list + known->count; entry++) {
        if (text_matches(entry->id_glob, id) || text_matches(entry->id_glob, first)) {
            entry->matched = true;
            reason = reason ? reason : entry->reason;
        }
    }
    free(first);
    return reason;
}

void known_failures_warn_unused(const struct known_failures *known)
{
    for (size_t i = 0; i < known->count; i++)
        if (!known->list[i].matched)
            log_error("warning: the known failure '%s' matches no id; it must match a whole one, "
                      "and '*' stands for any text",
                      known->list[i].id_glob);
}

void known_failures_clear(struct known_failures *known)
{
    for (size_t i = 0; i < known->count; i++) {
        free(known->list[i].id_glob);
        free(known->list[i].reason);
    }
    free(known->list);
    *known = (struct known_failures){0};
}
