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
};

/* Appends the names, with their ranges expanded. Refuses one that is already there. */
bool host_list_add(struct host_list *list, const char *text, struct error *error);
void host_list_clear(struct host_list *list);
