/* What a fuzz target defines, and checks with. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
            abort(); \
        } \
    } while (0)

/* The input with a NUL after it. The caller frees it. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return memcpy(xcalloc(size + 1, 1), data, size);
}
