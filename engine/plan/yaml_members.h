/* Reads a YAML mapping whose keys are known, and reports unknown, duplicate and mistyped members.
 */
#pragma once

#include "plan/yaml_tree.h"

/* Whether this is the first member with its key, which is the one that applies. It reports a
 * duplicate within one mapping. `last` holds the previous member with that key, and is updated. */
bool member_is_first(struct input_errors *errors, const struct member *member, struct member *last);
/* Moves the members with these keys from the array into `found`, in the order of `keys`. An absent
 * member has a NULL key. */
void members_pick(struct input_errors *errors, struct member *members, size_t count,
                  const char *const *keys, size_t key_count, struct member *found);
/* The same for a whole mapping; any other key is an error. `what` names the mapping in errors: "a
 * host". */
bool members_read(struct input_errors *errors, const struct node *map, const char *what,
                  const char *const *keys, size_t key_count, struct member *found);
/* Whether the member's value is of that kind. If not, it reports that the key "takes `what`". An
 * absent member gives false without an error. */
bool member_is(struct input_errors *errors, const struct member *member, enum node_kind kind,
               const char *what);
void member_check_version(struct input_errors *errors, const struct member *member,
                          const char *files, int version);
/* Keys that start with "x-" or "." are ignored, so that users can keep YAML anchors under them. */
bool key_is_extension(const struct node *key);

/* Reads a YAML file of up to `limit` MiB, and returns its root; NULL after an error, or if the file
 * is empty. Call tree_clear() in either case. */
const struct node *tree_read_file(struct tree *tree, const char *path, int limit,
                                  struct input_errors *errors);
