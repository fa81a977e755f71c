/* A result's id: PREFIX/SERVER+CLIENT, and #N from the second repeat on. No endpoint's name holds a
 * '/', a '+' or a '#'. */
#pragma once

#include <stddef.h>
#include <string.h>

static inline size_t id_prefix_length(const char *id)
{
    const char *slash = strrchr(id, '/');
    return slash ? (size_t)(slash - id) : strlen(id);
}

/* The length of the id that its first repeat has. */
static inline size_t id_first_length(const char *id)
{
    size_t prefix = id_prefix_length(id);
    return prefix + strcspn(id + prefix, "#");
}
