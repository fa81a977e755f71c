/* cmocka, with the headers that it needs before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part) \
    do { \
        if (!strstr(text, part)) \
            fail_msg("'%s' is not in '%s'", part, text); \
    } while (0)
