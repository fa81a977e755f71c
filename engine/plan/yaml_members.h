/* Reading a YAML mapping whose keys are known, with a message for each mistake. */
#pragma once

#include "plan/yaml_tree.h"

/* Whether this is the member that counts for its key. `last` is the latest seen with that key. */
bool member_is_first(struct input_errors *errors, const struct member *member, struct member *last);
/* Takes the members with these keys out of the array, into `found`. One that is absent has no key.
 */
void members_pick(struct input_errors *errors, struct member *members, size_t count,
                  const char *const *keys, size_t key_count, struct member *found);
/* The same for a whole mapping, which may have no other key. `what` it is: "a host". */
bool members_read(struct input_errors *errors, const struct node *map, const char *what,
                  const char *const *keys, size_t key_count, struct member *found);
/* False, without a message, for one that is absent. It "takes `what`". */
bool member_is(struct input_errors *errors, const struct member *member, enum node_kind kind,
               const char *what);
void member_check_version(struct input_errors *errors, const struct member *member,
                          const char *files, int version);
/* Keys that start with "x-" or "." are a home for anchors. */
bool key_is_extension(const struct node *key);

/* Reads a file of up to `limit` MiB. NULL if that fails, or if it is empty. The tree needs
 * tree_clear() either way. */
const struct node *tree_read_file(struct tree *tree, const char *path, int limit,
                                  struct input_errors *errors);
