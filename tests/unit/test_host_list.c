#include "unit.h"

#include "plan/host_list.h"

static void check(const char *text, const char *expected)
{
    struct host_list list = {0};
    struct error error, joined = {0};
    if (host_list_add(&list, text, &error)) {
        for (size_t i = 0; i < list.count; i++)
            error_append(&joined, "%s%s", i ? " " : "", list.names[i]);
        assert_string_equal(joined.message, expected);
    } else {
        assert_contains(error.message, expected);
    }
    host_list_clear(&list);
}

TEST(ranges_expand_with_their_width)
{
    check("a,b:7471,gpu[08-10]", "a b:7471 gpu08 gpu09 gpu10");
    check("r[1-2]n[1,9-10].ib", "r1n1.ib r1n9.ib r1n10.ib r2n1.ib r2n9.ib r2n10.ib");
    check("[::1]:[7470-7471], fe80::1%eth0,", "[::1]:7470 [::1]:7471 fe80::1%eth0");
}

TEST(mistakes_are_named)
{
    check("gpu[4-1]", "rising numbers");
    check("gpu[1-4", "lacks a ']'");
    check("gpu[a-c]", "rising numbers");
    check("gpu[1-2],GPU2", "listed twice");
    check("a;b", "not a host's name");
    check(" , ", "empty");
    check("n[1-999999999]", "8,192 hosts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_expand_with_their_width),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
