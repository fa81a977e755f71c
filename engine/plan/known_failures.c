#include "plan/known_failures.h"

#include <string.h>

#include "base/text.h"
#include "model/id.h"
#include "plan/yaml_members.h"

static void read_entry(cJSON *known, const struct node *entry, struct input_errors *errors)
{
    static const char *const keys[] = {"id", "reason"};
    struct member found[LENGTH(keys)];
    if (!members_read(errors, entry, "a known failure", keys, LENGTH(keys), found))
        return;
    cJSON *json = json_push(known, cJSON_CreateObject());
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (!found[i].key)
            input_errors_add(errors, entry->position, "this known failure needs its '%s'", keys[i]);
        else if (member_is(errors, &found[i], NODE_TEXT, "a text, in quotes if it has brackets"))
            json_put_text(json, keys[i], found[i].value->text);
    }
}

cJSON *known_failures_read(const char *path, struct input_errors *errors)
{
    struct tree tree;
    cJSON *known = or_abort(cJSON_CreateArray());
    const struct node *root = tree_read_file(&tree, path, 1, errors);
    if (root && root->kind != NODE_LIST && root->kind != NODE_NULL)
        input_errors_add(
            errors, root->position,
            "known failures are a list, with entries such as - {id: '*gpu07:*', reason: "
            "ticket 42}");
    for (size_t i = 0; root && root->kind == NODE_LIST && i < root->count; i++)
        read_entry(known, root->items[i], errors);
    tree_clear(&tree);
    return known;
}

const char *known_failures_find(cJSON *known, const char *id)
{
    if (!known)
        return NULL;
    char *first = or_abort(strndup(id, id_first_length(id)));
    const char *reason = NULL;
    cJSON *entry;
    cJSON_ArrayForEach (entry, known) {
        if (text_matches(json_text(entry, "id"), id) ||
            text_matches(json_text(entry, "id"), first)) {
            json_put_flag(entry, "used", true);
            reason = reason ? reason : json_text(entry, "reason");
        }
    }
    free(first);
    return reason;
}

void known_failures_warn_unused(const cJSON *known)
{
    const cJSON *entry;
    cJSON_ArrayForEach (entry, known)
        if (!json_flag(entry, "used"))
            print_error("warning: the known failure '%s' matches no id; it must match a whole one, "
                        "and '*' stands for any text",
                        json_text(entry, "id"));
}
