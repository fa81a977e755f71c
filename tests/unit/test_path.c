#include "bench.h"

#include "diagnosis/probe_plan.h"
#include "diagnosis/verdict.h"

static const struct probe_result clean = {CLASSED_DATAGRAMS, PLAIN_DATAGRAMS, .largest = 4096},
                                 dead = {.dscp = -1};

static struct bench *timed_out(enum symptom symptom)
{
    struct bench *bench = good_run();
    error_set(&bench->evidence.first.error, CAUSE_TIMEOUT, "no progress");
    bench->sides[SIDE_SERVER].outcome.error = bench->evidence.first.error;
    bench->sides[SIDE_SERVER].outcome.symptom = symptom;
    return bench;
}

/* Checks that this is the probe that is asked for next, and answers it. */
static struct probe_record *answer(struct bench *bench, enum probe probe,
                                   struct probe_result from_server, struct probe_result from_client)
{
    struct probe_plan next;
    assert_true(probe_plan_next(&bench->evidence, &next));
    assert_int_equal(next.probe, probe);
    struct probe_record *record = &bench->evidence.probes.of[probe];
    *record = (struct probe_record){.made = true, .from = {from_server, from_client}};
    return record;
}

static void conclude(struct bench *bench, enum cause cause, const char *part)
{
    assert_false(probe_plan_next(&bench->evidence, &(struct probe_plan){0}));
    expect_verdict(bench, cause, part);
}

TEST(a_failure_that_names_its_own_cause_asks_for_no_probe)
{
    conclude(good_run(), CAUSE_NONE, "");
    const enum cause own[] = {CAUSE_DATA_CORRUPTION, CAUSE_MEMLOCK, CAUSE_AGENT_LOST};
    for (size_t i = 0; i < LENGTH(own); i++) {
        struct bench *bench = good_run();
        bench->evidence.first.error.cause = own[i];
        conclude(bench, own[i], "");
    }
}

TEST(clean_probes_decide_nothing)
{
    struct bench *bench = timed_out(SYMPTOM_BROKEN);
    bench->evidence.first.error.cause = CAUSE_UNKNOWN;
    answer(bench, PROBE_RDMA, clean, clean);
    conclude(bench, CAUSE_UNKNOWN, "crossed both ways without loss");

    bench = timed_out(SYMPTOM_CONNECTING);
    answer(bench, PROBE_RDMA, clean, clean);
    answer(bench, PROBE_CM, dead, dead);
    conclude(bench, CAUSE_TIMEOUT, "crossed both ways without loss");
}

TEST(retries_that_ran_out_on_a_clean_path_may_have_been_too_quick)
{
    const enum setup setups[] = {SETUP_VERBS, SETUP_CM, SETUP_RSOCKET};
    for (size_t i = 0; i < LENGTH(setups); i++) {
        struct bench *bench = timed_out(SYMPTOM_BROKEN);
        bench->evidence.first.error.cause = CAUSE_UNKNOWN;
        bench->evidence.shape.setup = setups[i];
        answer(bench, PROBE_RDMA, clean, clean);
        assert_false(decide(bench));
        assert_int_equal(strstr(bench->error.advice, "raise 'ack_timeout'") != NULL,
                         setups[i] != SETUP_RSOCKET);
        conclude(bench, CAUSE_UNKNOWN, "");
    }
}

TEST(a_probe_that_could_not_be_made_is_no_evidence)
{
    struct bench *bench = timed_out(SYMPTOM_NONE);
    answer(bench, PROBE_RDMA, dead, dead)->cause = CAUSE_MEMLOCK;
    conclude(bench, CAUSE_TIMEOUT, "A probe could not be made");
}

TEST(without_ip_addresses_a_dead_path_is_unreachable)
{
    struct bench *bench = timed_out(SYMPTOM_NONE);
    *bench->evidence.routes[1].interface = '\0';
    answer(bench, PROBE_RDMA, clean, dead);
    conclude(bench, CAUSE_UNREACHABLE, "no RDMA datagram crosses from b:x:1 to a:x:1");
}

TEST(a_route_by_another_interface_is_the_cause_only_of_a_dead_direction)
{
    struct probe_result misrouted = clean;
    snprintf(misrouted.leaves_by, sizeof(misrouted.leaves_by), "eth7");
    struct bench *bench = timed_out(SYMPTOM_NONE);
    answer(bench, PROBE_RDMA, dead, clean);
    answer(bench, PROBE_IP, misrouted, clean);
    conclude(bench, CAUSE_WRONG_INTERFACE, "from 10.0.0.1 to 10.0.0.2 leaves by eth7, and not by");

    bench = timed_out(SYMPTOM_NONE);
    answer(bench, PROBE_RDMA, clean, dead);
    answer(bench, PROBE_IP, misrouted, clean);
    conclude(bench, CAUSE_RDMA_BLOCKED, "from b:x:1 to a:x:1");
}

TEST(a_size_limit_is_the_cause_only_of_a_case_that_exceeds_it)
{
    struct probe_result narrow = clean;
    narrow.limit = 1000;
    for (int large = 0; large <= 1; large++) {
        struct bench *bench = timed_out(SYMPTOM_NONE);
        bench->params.value[PARAM_SIZE] = large ? 65536 : 100;
        answer(bench, PROBE_RDMA, narrow, clean);
        conclude(bench, large ? CAUSE_PATH_MTU : CAUSE_TIMEOUT, large ? "up to 1000 bytes" : "");
    }
}

TEST(a_class_that_could_not_be_seen_on_arrival_is_no_pass)
{
    struct probe_result arrived = clean;
    arrived.dscp = 26;
    const struct probe_result back[] = {arrived, clean, dead};
    const enum cause causes[] = {CAUSE_NONE, CAUSE_TOS_REWRITTEN, CAUSE_UNKNOWN};
    for (size_t i = 0; i < LENGTH(back); i++) {
        struct bench *bench = good_run();
        bench->params.value[PARAM_TOS] = 106;
        answer(bench, PROBE_RDMA, arrived, back[i]);
        conclude(bench, causes[i], i ? "from b:x:1" : "");
    }
}

static struct bench *silent(void)
{
    struct bench *bench = timed_out(SYMPTOM_NONE);
    bench->sides[SIDE_SERVER].outcome.counts = bench->sides[SIDE_CLIENT].outcome.counts =
        (struct traffic_counts){0};
    return bench;
}

TEST(only_a_fault_that_would_explain_the_case_is_reused_and_never_for_an_isolation_test)
{
    struct probe_records sound = {{[PROBE_RDMA] = {true, .from = {clean, clean}}},
                                  .traffic_class = 0},
                         cut = {{[PROBE_RDMA] = {true, .from = {dead, dead}}},
                                .traffic_class = 104};
    struct bench *bench = silent();
    assert_false(probe_plan_may_reuse(&sound, &bench->evidence));
    assert_true(probe_plan_may_reuse(&cut, &bench->evidence));
    bench->params.value[PARAM_EXPECTED_CAUSE] = 0;
    assert_false(probe_plan_may_reuse(&cut, &bench->evidence));
    expect_verdict(bench, CAUSE_TIMEOUT, "expects unreachable");
}

TEST(isolation_takes_a_probe_that_was_made_and_found_nothing_crossing)
{
    const struct {
        struct probe_result back;
        enum cause problem, cause;
        const char *part;
    } rows[] = {{dead, CAUSE_NONE, CAUSE_NONE, ""},
                {clean, CAUSE_NONE, CAUSE_BELOW_THRESHOLD, "some traffic crosses"},
                {dead, CAUSE_AGENT_LOST, CAUSE_AGENT_LOST, ""},
                {dead, CAUSE_MEMLOCK, CAUSE_UNKNOWN, "could not be probed"}};
    for (size_t i = 0; i < LENGTH(rows); i++) {
        struct bench *bench = silent();
        assert_true(param_parse(PARAM_EXPECTED_CAUSE, 0, "unreachable",
                                &bench->params.value[PARAM_EXPECTED_CAUSE], &bench->error));
        answer(bench, PROBE_RDMA, dead, rows[i].back);
        answer(bench, PROBE_IP, dead, rows[i].back)->cause = rows[i].problem;
        conclude(bench, rows[i].cause, rows[i].part);
    }
}

TEST(findings_are_reused_for_the_same_class_until_a_pass_belies_them)
{
    struct probe_records lossy = {{[PROBE_RDMA] = {true, .from = {clean, clean}}},
                                  .traffic_class = 104},
                         cut = {{[PROBE_RDMA] = {true, .from = {dead, dead}}},
                                .traffic_class = 104};
    struct bench *bench = good_run();
    assert_false(probe_plan_may_reuse(&lossy, &bench->evidence));
    assert_false(probe_plan_may_reuse(&cut, &bench->evidence));
    assert_true(probe_plan_outdates(&cut, &bench->evidence));

    struct probe_records narrow = {{[PROBE_RDMA] = {true, .from = {clean, clean}}},
                                   .traffic_class = 0};
    narrow.of[PROBE_RDMA].from[0].limit = 1000;
    assert_false(probe_plan_outdates(&narrow, &bench->evidence));
    bench->params.value[PARAM_SIZE] = 2000;
    assert_true(probe_plan_outdates(&narrow, &bench->evidence));
    bench->params.value[PARAM_SIZE] = 100;
    conclude(bench, CAUSE_NONE, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_that_names_its_own_cause_asks_for_no_probe),
        cmocka_unit_test(clean_probes_decide_nothing),
        cmocka_unit_test(retries_that_ran_out_on_a_clean_path_may_have_been_too_quick),
        cmocka_unit_test(a_probe_that_could_not_be_made_is_no_evidence),
        cmocka_unit_test(without_ip_addresses_a_dead_path_is_unreachable),
        cmocka_unit_test(a_route_by_another_interface_is_the_cause_only_of_a_dead_direction),
        cmocka_unit_test(a_size_limit_is_the_cause_only_of_a_case_that_exceeds_it),
        cmocka_unit_test(a_class_that_could_not_be_seen_on_arrival_is_no_pass),
        cmocka_unit_test(
            only_a_fault_that_would_explain_the_case_is_reused_and_never_for_an_isolation_test),
        cmocka_unit_test(isolation_takes_a_probe_that_was_made_and_found_nothing_crossing),
        cmocka_unit_test(findings_are_reused_for_the_same_class_until_a_pass_belies_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
