/* What the test doubles share. Each double is a library that is preloaded over real soft-RoCE, and
 * makes it behave in one way that only other adapters do. They can be stacked. */
#pragma once

#include <dlfcn.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Before glibc 2.36, RTLD_NEXT finds a symbol's oldest version. */
static inline __attribute__((always_inline)) void *next_symbol(const char *name)
{
    void *next = dlsym(RTLD_NEXT, name), *current = dlvsym(RTLD_NEXT, name, "IBVERBS_1.1");
    return current && next == dlvsym(RTLD_NEXT, name, "IBVERBS_1.0") ? current : next;
}

#define REAL(function) (__extension__(__typeof__(&(function))) next_symbol(#function))

enum {
    MOST_OBJECTS = 1024
};

/* Says which of the adapter's rules was broken. Returns `number`, which is in errno too. */
static inline int refuse(int number, const char *rule)
{
    fprintf(stderr, "double: %s\n", rule);
    return errno = number;
}
