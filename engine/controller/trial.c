#include "controller/trial.h"

#include <sys/param.h>

#include "base/clock.h"
#include "diagnosis/endpoint.h"
#include "diagnosis/proof.h"
#include "diagnosis/route.h"

/* Two probes in a row that hear nothing stay within 3 s; one outlasts a lost neighbour request. */
#define PROBE_PATIENCE (1100 * MILLISECOND)
/* This one can fail a case that had passed. */
#define CLASS_PATIENCE (2500 * MILLISECOND)

enum {
    LARGEST_UDP_PROBE = 9216
};

void trial_init(struct trial *trial, const struct test_case *test_case, const struct pair *pair,
                char *id)
{
    const struct endpoint *ends = pair->ends;
    *trial = (struct trial){
        .test_case = test_case, .pair = *pair, .id = id, .warnings = cJSON_CreateArray()};
    trial->params = test_case->params;
    if (trial->params.value[PARAM_CONNECT] == CONNECT_AUTO && ends[0].port &&
        ends[0].port->fabric == FABRIC_IWARP) {
        trial->params.value[PARAM_CONNECT] = CONNECT_CM;
        if (!test_check(test_case->test, &trial->params, &(struct error){0}))
            trial->params = test_case->params;
    }
    bout_init(&trial->own, test_case->test, &trial->params, ends);
}

void trial_clear(struct trial *trial)
{
    bout_clear(&trial->own);
    bout_clear(&trial->probe);
    cJSON_Delete(trial->warnings);
    free(trial->id);
}

struct bout *trial_bout(struct trial *trial)
{
    return trial->probe.test ? &trial->probe : &trial->own;
}

/* FNV-1a over the id, so that a case has the same payload whichever others are run. */
static uint32_t case_seed(const struct trial *trial)
{
    uint32_t hash = 2166136261U ^ trial->court->seed;
    for (const char *id = trial->id; *id; id++)
        hash = (hash ^ (uint8_t)*id) * 16777619U;
    return hash;
}

void trial_excuse_size(const struct trial *trial, struct error *refusal)
{
    bool excused = trial->test_case->swept && refusal->cause == CAUSE_MTU_MISMATCH;
    for (int end = 0; end < ENDS; end++) {
        const struct port *port = trial->own.evidence.sides[end].end.port;
        excused &= !port || port->mtu >= trial->params.value[PARAM_MTU];
    }
    if (excused)
        refusal->cause = CAUSE_UNSUPPORTED;
}

void trial_start(struct trial *trial, struct court *court, int64_t first_number)
{
    struct evidence *evidence = &trial->own.evidence;
    const struct endpoint ends[ENDS] = {evidence->sides[0].end, evidence->sides[1].end};
    struct error *failure = &evidence->first;
    trial->court = court;
    trial->first_number = first_number;
    trial->started_at = clock_now();
    if (evidence->stock) {
        if (!failure->cause)
            bout_start(&trial->own, court->fleet, first_number, case_seed(trial));
        return;
    }
    if (trial->params.value[PARAM_RAILS] == RAILS_CROSS && court->rail_count < 2)
        error_set(failure, CAUSE_UNSUPPORTED, "rails: cross takes two rails, and there is one");
    else if (endpoints_check(ends, evidence->shape.setup != SETUP_KERNEL, failure) &&
             route_choose(ends, evidence->params, &evidence->shape, evidence->routes,
                          trial->warnings, failure))
        bout_start(&trial->own, court->fleet, first_number, case_seed(trial));
    else
        trial_excuse_size(trial, failure);
}

/* The probe takes the case's way, as far as it has the parameters for that. */
static void choose_probe_params(struct trial *trial, const struct test *test)
{
    static const enum param_id kept[] = {PARAM_TOS, PARAM_DSCP, PARAM_SL, PARAM_GID_INDEX,
                                         PARAM_PKEY};
    const struct evidence *evidence = &trial->own.evidence;
    int64_t *value = trial->probe_params.value;
    test_defaults(test, &trial->probe_params);
    for (size_t i = 0; i < LENGTH(kept); i++)
        if (test_param(test, kept[i]) && evidence->params->value[kept[i]] != UNSET)
            value[kept[i]] = evidence->params->value[kept[i]];
    if (params_traffic_class(evidence->params) == UNSET && evidence_traffic_class(evidence))
        value[PARAM_TOS] = evidence_traffic_class(evidence);
    if (test == &test_probe_cm && evidence->params->value[PARAM_ADDRESS_FORMAT] == ADDRESS_GID)
        value[PARAM_ADDRESS_FORMAT] = ADDRESS_GID;
    else if (test != &test_probe_cm && trial->inquiry.diagnoses)
        value[PARAM_SIZE] = test == &test_probe_ip ? LARGEST_UDP_PROBE : evidence->routes[0].mtu;
    bool checks_class =
        !trial->inquiry.diagnoses && trial->inquiry.probe == inquiry_main_probe(evidence);
    value[PARAM_TIMEOUT] = checks_class ? CLASS_PATIENCE : PROBE_PATIENCE;
}

static void start_probe(struct trial *trial)
{
    static const struct test *const tests[PROBES] = {&test_probe_rdma, &test_probe_ip,
                                                     &test_probe_cm};
    const struct evidence *own = &trial->own.evidence;
    const struct endpoint ends[ENDS] = {own->sides[0].end, own->sides[1].end};
    enum probe probe = trial->inquiry.probe;
    choose_probe_params(trial, tests[probe]);
    bout_init(&trial->probe, tests[probe], &trial->probe_params, ends);
    trial->probe_started_at = clock_now();

    struct evidence *evidence = &trial->probe.evidence;
    evidence->routes[0] = own->routes[0];
    evidence->routes[1] = own->routes[1];
    if (trial->court->fleet->interruptions)
        error_set(&evidence->first, CAUSE_INTERRUPTED, "the run was interrupted");
    /* Its seed is another, so that it takes none of the case's late datagrams for its own. */
    else if (endpoints_check(ends, probe != PROBE_IP, &evidence->first) &&
             (probe != PROBE_RDMA ||
              route_by_verbs(ends, &trial->probe_params, evidence->routes, &evidence->first)))
        bout_start(&trial->probe, trial->court->fleet, trial->first_number + 1 + probe,
                   ~case_seed(trial) - probe);
}

static void record_finding(struct trial *trial)
{
    const struct evidence *evidence = &trial->probe.evidence;
    struct findings *findings = &trial->own.evidence.findings;
    struct finding *finding = &findings->of[trial->inquiry.probe];
    struct error error;
    *finding = (struct finding){.made = true, .duration = clock_now() - trial->probe_started_at};
    if (proof_check_reports(evidence, &error)) {
        for (int end = 0; end < ENDS; end++)
            finding->from[end] = crossing_from_json(evidence->sides[end].outcome.metrics);
    } else {
        finding->cause = error.cause;
        snprintf(finding->message, sizeof(finding->message), "%s", error.message);
    }
    if (trial->inquiry.probe == inquiry_main_probe(&trial->own.evidence)) {
        findings->traffic_class = MAX(params_traffic_class(evidence->params), 0);
        findings->sl = MAX(trial->own.evidence.params->value[PARAM_SL], 0);
    }
    bout_clear(&trial->probe);
}

bool trial_advance(struct trial *trial)
{
    struct evidence *evidence = &trial->own.evidence;
    while (!trial->over && !bout_is_running(trial_bout(trial))) {
        if (trial->probe.test)
            record_finding(trial);
        else if (!evidence->stock)
            memo_recall(&trial->court->memo, evidence);
        if (!evidence->stock && inquiry_next(evidence, &trial->inquiry)) {
            start_probe(trial);
            continue;
        }
        if (!evidence->stock)
            memo_note(&trial->court->memo, evidence);
        trial->duration = clock_now() - trial->started_at;
        return trial->over = true;
    }
    return false;
}
