#include "controller/pair_run.h"

#include <sys/param.h>

#include "base/clock.h"
#include "diagnosis/endpoint.h"
#include "diagnosis/proof.h"
#include "diagnosis/route.h"

/* Long enough for one lost neighbour request; and two silent probes in a row stay within 3 s. */
#define PROBE_TIMEOUT (1100 * MILLISECOND)
/* Longer, since the check of a class can fail a case whose traffic has passed.  */
#define CLASS_TIMEOUT (2500 * MILLISECOND)

enum {
    LARGEST_UDP_PROBE = 9216
};

void pair_run_init(struct pair_run *pair_run, const struct test_case *test_case,
                   const struct pair *pair, char *id)
{
    const struct endpoint *ends = pair->ends;
    *pair_run = (struct pair_run){.test_case = test_case, .pair = *pair, .id = id};
    pair_run->params = test_case->params;
    if (pair_run->params.value[PARAM_CONNECT] == CONNECT_AUTO && ends[0].port &&
        ends[0].port->fabric == FABRIC_IWARP) {
        pair_run->params.value[PARAM_CONNECT] = CONNECT_CM;
        if (!test_check(test_case->test, &pair_run->params, &(struct error){0}))
            pair_run->params = test_case->params;
    }
    worker_group_init(&pair_run->own, test_case->test, &pair_run->params, ends);
}

void pair_run_clear(struct pair_run *pair_run)
{
    worker_group_clear(&pair_run->own);
    worker_group_clear(&pair_run->probe);
    text_list_clear(&pair_run->warnings);
    free(pair_run->id);
}

struct worker_group *pair_run_current_group(struct pair_run *pair_run)
{
    return pair_run->probe.test ? &pair_run->probe : &pair_run->own;
}

/* FNV-1a over the id, so that a case has the same payload whichever others are run. */
static uint32_t case_seed(const struct pair_run *pair_run)
{
    uint32_t hash = 2166136261U ^ pair_run->context->seed;
    for (const char *id = pair_run->id; *id; id++)
        hash = (hash ^ (uint8_t)*id) * 16777619U;
    return hash;
}

void pair_run_excuse_size(const struct pair_run *pair_run, struct error *error)
{
    bool excused = pair_run->test_case->swept && error->cause == CAUSE_MTU_MISMATCH;
    for (int end = 0; end < ENDS; end++) {
        const struct port *port = pair_run->own.evidence.sides[end].end.port;
        excused &= !port || port->mtu >= pair_run->params.value[PARAM_MTU];
    }
    if (excused)
        error->cause = CAUSE_UNSUPPORTED;
}

void pair_run_route(struct pair_run *pair_run, size_t rail_count)
{
    struct evidence *evidence = &pair_run->own.evidence;
    const struct endpoint *ends = pair_run->pair.ends;
    struct error *error = &evidence->first.error;
    if (pair_run->params.value[PARAM_RAILS] == RAILS_CROSS && rail_count < 2)
        error_set(error, CAUSE_UNSUPPORTED, "rails: cross needs two rails, and there is one");
    else if (!endpoints_check(ends, evidence->shape.setup != SETUP_KERNEL, error) ||
             !route_choose(ends, evidence->params, &evidence->shape, evidence->routes,
                           &pair_run->warnings, error))
        pair_run_excuse_size(pair_run, error);
}

void pair_run_start(struct pair_run *pair_run, struct run_context *context, int64_t first_number)
{
    pair_run->context = context;
    pair_run->first_number = first_number;
    pair_run->started_at = clock_now();
    if (!pair_run->own.evidence.first.error.cause)
        worker_group_start(&pair_run->own, context->fleet, first_number, case_seed(pair_run));
}

/* The probe gets the case's class, SL, GID and partition, so that it takes the same path. */
static void choose_probe_params(struct pair_run *pair_run, const struct test *test)
{
    static const enum param_id kept[] = {PARAM_TOS, PARAM_DSCP, PARAM_SL, PARAM_GID_INDEX,
                                         PARAM_PKEY};
    const struct evidence *evidence = &pair_run->own.evidence;
    int64_t *value = pair_run->probe_params.value;
    test_defaults(test, &pair_run->probe_params);
    for (size_t i = 0; i < LENGTH(kept); i++)
        if (test_param(test, kept[i]) && evidence->params->value[kept[i]] != UNSET)
            value[kept[i]] = evidence->params->value[kept[i]];
    if (params_traffic_class(evidence->params) == UNSET && evidence_traffic_class(evidence))
        value[PARAM_TOS] = evidence_traffic_class(evidence);
    if (test == &test_probe_cm && evidence->params->value[PARAM_ADDRESS_FORMAT] == ADDRESS_GID)
        value[PARAM_ADDRESS_FORMAT] = ADDRESS_GID;
    else if (test != &test_probe_cm && pair_run->probe_plan.diagnoses)
        value[PARAM_SIZE] = test == &test_probe_ip ? LARGEST_UDP_PROBE : evidence->routes[0].mtu;
    bool checks_class = !pair_run->probe_plan.diagnoses &&
                        pair_run->probe_plan.probe == evidence_main_probe(evidence);
    value[PARAM_TIMEOUT] = checks_class ? CLASS_TIMEOUT : PROBE_TIMEOUT;
}

static void start_probe(struct pair_run *pair_run)
{
    static const struct test *const tests[PROBES] = {&test_probe_rdma, &test_probe_ip,
                                                     &test_probe_cm};
    const struct evidence *own = &pair_run->own.evidence;
    const struct endpoint ends[ENDS] = {own->sides[0].end, own->sides[1].end};
    enum probe probe = pair_run->probe_plan.probe;
    choose_probe_params(pair_run, tests[probe]);
    worker_group_init(&pair_run->probe, tests[probe], &pair_run->probe_params, ends);
    pair_run->probe_started_at = clock_now();

    struct evidence *evidence = &pair_run->probe.evidence;
    evidence->routes[0] = own->routes[0];
    evidence->routes[1] = own->routes[1];
    if (pair_run->context->fleet->interruptions)
        error_set(&evidence->first.error, CAUSE_INTERRUPTED, "the run was interrupted");
    /* The probe has another seed, so that it cannot take the case's late datagrams for its own. */
    else if (endpoints_check(ends, probe != PROBE_IP, &evidence->first.error) &&
             (probe != PROBE_RDMA || route_by_verbs(ends, &pair_run->probe_params, evidence->routes,
                                                    &evidence->first.error)))
        worker_group_start(&pair_run->probe, pair_run->context->fleet,
                           pair_run->first_number + 1 + probe, ~case_seed(pair_run) - probe);
}

static void record_probe(struct pair_run *pair_run)
{
    const struct evidence *evidence = &pair_run->probe.evidence;
    struct probe_records *probes = &pair_run->own.evidence.probes;
    struct probe_record *record = &probes->of[pair_run->probe_plan.probe];
    struct failure failure;
    *record =
        (struct probe_record){.made = true, .duration = clock_now() - pair_run->probe_started_at};
    if (proof_check_reports(evidence, &failure)) {
        for (int end = 0; end < ENDS; end++)
            record->from[end] = evidence->sides[end].outcome.probe;
    } else {
        record->cause = failure.error.cause;
        record->has_side = failure.side != NO_SIDE;
        record->side = failure.side;
        snprintf(record->message, sizeof(record->message), "%s", failure.error.message);
    }
    if (pair_run->probe_plan.probe == evidence_main_probe(&pair_run->own.evidence)) {
        probes->traffic_class = MAX(params_traffic_class(evidence->params), 0);
        probes->sl = MAX(pair_run->own.evidence.params->value[PARAM_SL], 0);
    }
    worker_group_clear(&pair_run->probe);
}

/* False if no further probe is needed. */
static bool start_next_probe(struct pair_run *pair_run)
{
    struct evidence *evidence = &pair_run->own.evidence;
    struct probe_cache *cache = pair_run->context->probe_cache;
    if (pair_run->probe.test)
        record_probe(pair_run);
    else
        probe_cache_recall(cache, evidence);
    if (!probe_plan_next(evidence, &pair_run->probe_plan)) {
        probe_cache_note(cache, evidence);
        return false;
    }
    start_probe(pair_run);
    return true;
}

bool pair_run_advance(struct pair_run *pair_run)
{
    while (!pair_run->over && !worker_group_is_running(pair_run_current_group(pair_run))) {
        if (pair_run->context->probe_cache && start_next_probe(pair_run))
            continue;
        pair_run->duration = clock_now() - pair_run->started_at;
        return pair_run->over = true;
    }
    return false;
}
