/* Lists of hosts as people type them: "a,b:7471,gpu[01-16,20],[::1]:7470". */
#pragma once

#include "base/error.h"

enum {
    MOST_HOSTS = 8192
};

/* Ready for use when zeroed. */
struct host_list {
    char **names;
    size_t count;
    const char *also_allowed; /* characters of a name, beside those of a host's; may be NULL */
    void *index;
};

/* Appends the names, with their ranges expanded. Refuses one that is already there. */
bool host_list_add(struct host_list *list, const char *text, struct error *error);
/* Splits "HOST[:DEVICE]", where a host's own name may hold colons. `*port` is NULL without one.
 * `error` may be NULL. */
bool host_list_locate(const struct host_list *list, const char *text, size_t *host,
                      const char **port, struct error *error);
void host_list_clear(struct host_list *list);
