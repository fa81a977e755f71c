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
    const char *also_allowed; /* characters that a name may have besides those of a host name; may
                                 be NULL */
    bool file_may_be_empty;
    void *index; /* a tsearch() tree of the names */
};

/* Appends the names, with their ranges expanded. Refuses a name that is already in the list. */
bool host_list_add(struct host_list *list, const char *text, struct error *error);
bool host_list_has(const struct host_list *list, const char *name);
/* Finds the host of "HOST[:DEVICE]" in the list. A host's name may itself hold colons. `*port` is
 * set to the text after the name, or to NULL. `error` may be NULL. */
bool host_list_locate(const struct host_list *list, const char *text, size_t *host,
                      const char **port, struct error *error);
void host_list_clear(struct host_list *list);
