#include "unit.h"

#include "diagnosis/verdict.h"
#include "facts.h"

struct bench {
    struct host host;
    struct params params;
    struct evidence evidence;
    struct error error;
};

/* Ten messages of 100 bytes each way, all of them in order. */
static struct bench *good_run(void)
{
    struct bench *bench = xcalloc(1, sizeof(*bench));
    bench->host = facts_host("a", "x=ib");
    params_clear(&bench->params);
    bench->params.value[PARAM_SIZE] = 100;
    bench->params.value[PARAM_VERIFY] = VERIFY_ALL;
    bench->evidence.params = &bench->params;
    bench->evidence.messages = 20;
    for (int side = 0; side < SIDES; side++) {
        struct testimony *testimony = &bench->evidence.sides[side];
        testimony->end = (struct endpoint){&bench->host, bench->host.ports};
        testimony->reported = true;
        outcome_init(&testimony->outcome);
        testimony->outcome.tally = (struct tally){10, 10, 1000, 1000};
    }
    return bench;
}

/* Frees the bench. */
static void expect_verdict(struct bench *bench, enum cause cause, const char *part)
{
    bool passed = verdict_decide(&bench->evidence, &bench->error);
    assert_int_equal(passed ? CAUSE_NONE : bench->error.cause, cause);
    assert_contains(bench->error.message, part);
    for (int side = 0; side < SIDES; side++)
        outcome_clear(&bench->evidence.sides[side].outcome);
    host_clear(&bench->host);
    free(bench);
}

TEST(a_pass_needs_every_count_of_every_side)
{
    expect_verdict(good_run(), CAUSE_NONE, "");
    const struct tally short_ones[] = {{9, 10, 1000, 1000},
                                       {10, 11, 1000, 1000},
                                       {10, 10, 999, 999},
                                       {10, 10, 1000, 999},
                                       {0, 0, 0, 0}};
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < LENGTH(short_ones); i++) {
            struct bench *bench = good_run();
            bench->evidence.sides[side].outcome.tally = short_ones[i];
            expect_verdict(bench, CAUSE_UNKNOWN, side_name(side));
        }
        struct bench *bench = good_run();
        bench->evidence.sides[side].reported = false;
        expect_verdict(bench, CAUSE_WORKER_CRASHED, "without a report");
    }
}

TEST(a_death_explains_a_timeout_but_not_corruption)
{
    const enum cause first[] = {CAUSE_TIMEOUT, CAUSE_DATA_CORRUPTION},
                     decided[] = {CAUSE_AGENT_LOST, CAUSE_DATA_CORRUPTION};
    for (size_t i = 0; i < LENGTH(first); i++) {
        struct bench *bench = good_run();
        bench->evidence.first.cause = first[i];
        bench->evidence.sides[SIDE_CLIENT].death.cause = CAUSE_AGENT_LOST;
        expect_verdict(bench, decided[i], i ? "server" : "client");
    }
}

TEST(a_port_found_down_afterwards_explains_a_failed_request)
{
    const enum cause later[] = {CAUSE_PORT_DOWN, CAUSE_MEMLOCK},
                     decided[] = {CAUSE_PORT_DOWN, CAUSE_UNKNOWN};
    for (size_t i = 0; i < LENGTH(later); i++) {
        struct bench *bench = good_run();
        bench->evidence.first.cause = CAUSE_UNKNOWN;
        bench->evidence.sides[SIDE_CLIENT].outcome.error.cause = later[i];
        expect_verdict(bench, decided[i], i ? "server" : "client");
    }
}

TEST(a_share_of_the_rate_is_judged_and_never_passes_unmeasured)
{
    const int64_t measured[] = {90000000000, 89000000000, UNSET};
    const enum cause causes[] = {CAUSE_NONE, CAUSE_BELOW_THRESHOLD, CAUSE_UNKNOWN};
    const char *const parts[] = {"", "wants 90 Gb/s (90% of 100 Gb/s), and 89 Gb/s",
                                 "not measured"};
    for (size_t i = 0; i < LENGTH(measured); i++) {
        struct bench *bench = good_run();
        param_parse(PARAM_MIN_BANDWIDTH, 0, "90%", &bench->params.value[PARAM_MIN_BANDWIDTH],
                    &bench->error);
        if (measured[i] != UNSET)
            json_put_int(bench->evidence.sides[SIDE_CLIENT].outcome.metrics, "bandwidth_bps",
                         measured[i]);
        expect_verdict(bench, causes[i], parts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pass_needs_every_count_of_every_side),
        cmocka_unit_test(a_death_explains_a_timeout_but_not_corruption),
        cmocka_unit_test(a_port_found_down_afterwards_explains_a_failed_request),
        cmocka_unit_test(a_share_of_the_rate_is_judged_and_never_passes_unmeasured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
