#include "bench.h"

#include "diagnosis/as_verdict.h"
#include "diagnosis/route.h"
#include "facts.h"

struct bench *good_run(void)
{
    struct bench *bench = xcalloc(1, sizeof(*bench));
    bench->hosts[0] = facts_host("a", "x=10.0.0.1/24");
    bench->hosts[1] = facts_host("b", "x=10.0.0.2/24");
    params_clear(&bench->params);
    bench->params.value[PARAM_SIZE] = 100;
    bench->params.value[PARAM_VERIFY] = VERIFY_ALL;
    bench->params.value[PARAM_COUNT] = 10;
    bench->evidence = (struct evidence){
        .params = &bench->params, .sides = bench->sides, .side_count = ENDS, .routed = true};
    for (int side = 0; side < (int)LENGTH(bench->sides); side++) {
        struct side_report *side_report = &bench->sides[side];
        const struct host *host = &bench->hosts[side_end(side)];
        side_report->end = (struct endpoint){host, host->ports};
        side_report->reported = true;
        side_report->outcome.counts = (struct traffic_counts){10, 10, 1000, 1000, 1};
    }
    const struct endpoint ends[ENDS] = {bench->sides[0].end, bench->sides[1].end};
    assert_true(route_choose(ends, &bench->params, &bench->evidence.shape, bench->evidence.routes,
                             &bench->sides[0].outcome.warnings, &bench->error));
    return bench;
}

bool decide(struct bench *bench)
{
    verdict_clear(&bench->verdict);
    if (bench->stock)
        as_verdict_decide(&bench->evidence, bench->stock, SIDE_SERVER, &bench->verdict);
    else
        verdict_decide(&bench->evidence, &bench->verdict);
    bench->error = bench->verdict.failure.error;
    return bench->verdict.passed;
}

void expect_verdict(struct bench *bench, enum cause cause, const char *part)
{
    bool passed = decide(bench);
    assert_string_equal(cause_name(passed ? CAUSE_NONE : bench->error.cause), cause_name(cause));
    assert_contains(bench->error.message, part);
    verdict_clear(&bench->verdict);
    for (size_t side = 0; side < LENGTH(bench->sides); side++)
        outcome_clear(&bench->sides[side].outcome);
    host_clear(&bench->hosts[0]);
    host_clear(&bench->hosts[1]);
    free(bench);
}
