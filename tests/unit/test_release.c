/* The causes of release 8a2a981 keep their names and statuses. A later release may only add. */
#include "unit.h"

#include "base/alloc.h"
#include "base/cause.h"

static void check_causes(const char *status, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(cause_name(cause_parse(names[i])), names[i]);
        assert_string_equal(status_name(cause_status(cause_parse(names[i]))), status);
    }
}

TEST(the_causes_of_failures)
{
    static const char *const names[] = {"unknown",
                                        "timeout",
                                        "no-device",
                                        "no-provider",
                                        "no-permission",
                                        "port-down",
                                        "no-subnet-manager",
                                        "bad-gid",
                                        "gid-mismatch",
                                        "pkey-mismatch",
                                        "memlock",
                                        "mtu-mismatch",
                                        "path-mtu",
                                        "unreachable",
                                        "rdma-blocked",
                                        "cm-failed",
                                        "wrong-interface",
                                        "packet-loss",
                                        "receiver-not-ready",
                                        "data-corruption",
                                        "tos-rewritten",
                                        "below-threshold",
                                        "peer-mismatch",
                                        "peer-lost"};
    check_causes("fail", names, LENGTH(names));
}

TEST(the_causes_of_skips)
{
    static const char *const names[] = {"unsupported", "no-ip-address"};
    check_causes("skip", names, LENGTH(names));
}

TEST(the_causes_of_errors)
{
    static const char *const names[] = {"peer-absent",        "agent-unreachable", "agent-missing",
                                        "agent-incompatible", "agent-busy",        "agent-lost",
                                        "worker-crashed",     "worker-stuck",      "interrupted"};
    check_causes("error", names, LENGTH(names));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_causes_of_failures),
        cmocka_unit_test(the_causes_of_skips),
        cmocka_unit_test(the_causes_of_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
