#include "diagnosis/probe_plan.h"

#include <sys/param.h>

#include "diagnosis/proof.h"

enum {
    MANAGEMENT_DATAGRAM = 256,
    /* The most by which a test's own headers can outgrow a probe's. */
    HEADER_MARGIN = 24
};

bool probe_plan_checks_class(const struct evidence *evidence)
{
    const struct params *params = evidence->params;
    bool has_dscp = evidence_main_probe(evidence) == PROBE_IP
                        ? !evidence_is_iwarp(evidence)
                        : evidence->routes[0].gid.type == GID_ROCE_V2;
    return has_dscp && !evidence_is_loopback(evidence) &&
           (params_traffic_class(params) != UNSET || params->value[PARAM_EXPECTED_DSCP] != UNSET);
}

bool probe_plan_suspects_path(const struct evidence *evidence, const struct error *failure)
{
    if (!evidence->routed)
        return false;
    if (failure->cause == CAUSE_UNKNOWN)
        return evidence_symptom(evidence) != SYMPTOM_NONE ||
               (shape_is_lossy(&evidence->shape) && evidence_lost(evidence) > 0);
    return failure->cause == CAUSE_TIMEOUT || failure->cause == CAUSE_UNREACHABLE ||
           failure->cause == CAUSE_PACKET_LOSS;
}

static bool connects_by_cm(const struct evidence *evidence)
{
    const struct shape *shape = &evidence->shape;
    return shape->setup == SETUP_CM || (shape->setup == SETUP_RSOCKET && !shape_is_lossy(shape));
}

bool probe_plan_exceeds_limit(const struct evidence *evidence,
                              const struct probe_result *probe_result)
{
    const int64_t *value = evidence->params->value;
    int64_t size =
        value[PARAM_COUNT] == UNSET && value[PARAM_DURATION] == UNSET ? 0 : value[PARAM_SIZE];
    /* TCP fills its packets, however small the messages are. */
    int64_t packet = evidence_main_probe(evidence) == PROBE_IP
                         ? (shape_is_lossy(&evidence->shape) ? size : probe_result->largest)
                         : MIN(size, evidence->routes[0].mtu) + HEADER_MARGIN;
    if (evidence_symptom(evidence) == SYMPTOM_CONNECTING)
        packet = 0;
    return probe_result->limit &&
           MAX(packet, connects_by_cm(evidence) ? MANAGEMENT_DATAGRAM : 0) > probe_result->limit;
}

static bool has_ip_addresses(const struct evidence *evidence)
{
    return *evidence->routes[0].interface && *evidence->routes[1].interface;
}

static bool any_is_dead(const struct probe_record *record)
{
    return probe_result_is_dead(&record->from[0]) || probe_result_is_dead(&record->from[1]);
}

static bool carries_case(const struct evidence *evidence, const struct probe_record *record)
{
    for (int end = 0; end < ENDS; end++)
        if (record->from[end].classed == 0 ||
            probe_plan_exceeds_limit(evidence, &record->from[end]))
            return false;
    return true;
}

bool probe_plan_next(const struct evidence *evidence, struct probe_plan *next)
{
    struct failure failure;
    const struct probe_record *found = evidence->probes.of;
    enum probe main = evidence_main_probe(evidence);
    bool passed = proof_check(evidence, &failure);
    *next = (struct probe_plan){main, !passed};
    if (passed ? !probe_plan_checks_class(evidence)
               : !probe_plan_suspects_path(evidence, &failure.error))
        return false;
    if (passed || !found[main].made)
        return !found[main].made;

    bool silent =
        found[main].cause ? found[main].cause == CAUSE_UNREACHABLE : any_is_dead(&found[main]);
    if (silent && has_ip_addresses(evidence))
        *next = (struct probe_plan){PROBE_IP, false};
    else if (evidence_symptom(evidence) == SYMPTOM_CONNECTING &&
             carries_case(evidence, &found[main]))
        next->probe = PROBE_CM;
    return !found[next->probe].made;
}

static bool has_same_class(const struct probe_records *earlier, const struct evidence *evidence)
{
    return earlier->traffic_class == evidence_traffic_class(evidence) &&
           earlier->sl == MAX(evidence->params->value[PARAM_SL], 0);
}

static bool found_a_fault(const struct probe_records *probes, const struct probe_record *main,
                          const struct evidence *failed)
{
    bool found = probes->of[PROBE_CM].cause && evidence_symptom(failed) == SYMPTOM_CONNECTING;
    for (const struct probe_result *from = main->from; from < main->from + ENDS; from++)
        found |= from->classed < CLASSED_DATAGRAMS || probe_plan_exceeds_limit(failed, from);
    return found;
}

/* Probes are reused only if they found a fault that would explain this failure too. An isolation
 * test always makes its own, since its pass rests on them. */
bool probe_plan_may_reuse(const struct probe_records *earlier, const struct evidence *failed)
{
    const struct probe_record *main = &earlier->of[evidence_main_probe(failed)];
    if (failed->params->value[PARAM_EXPECTED_CAUSE] != UNSET || !main->made ||
        (main->cause && main->cause != CAUSE_UNREACHABLE))
        return false;
    if (any_is_dead(main))
        return evidence_total(failed).received == 0 ||
               !(probe_result_is_dead(&main->from[0]) && probe_result_is_dead(&main->from[1]));
    /* If the case has counted its own lost messages, a new probe could only show that nothing worse
     * is wrong, which the earlier one has shown. */
    return has_same_class(earlier, failed) &&
           (found_a_fault(earlier, main, failed) ||
            (evidence_lost(failed) > 0 && evidence_total(failed).received > 0));
}

/* Earlier probes stay valid only if the fault that they found allows this pass: a size limit, say,
 * and a case with small messages. */
bool probe_plan_outdates(const struct probe_records *earlier, const struct evidence *passed)
{
    const struct probe_record *main = &earlier->of[evidence_main_probe(passed)];
    if (!main->made)
        return false;
    if (any_is_dead(main))
        return evidence_main_probe(passed) == PROBE_RDMA || !earlier->of[PROBE_RDMA].made ||
               any_is_dead(&earlier->of[PROBE_IP]);
    if (!has_same_class(earlier, passed))
        return false;
    if (earlier->of[PROBE_CM].cause)
        return connects_by_cm(passed);
    return !carries_case(passed, main) || !(main->from[0].limit || main->from[1].limit);
}
