#include "diagnosis/verdict.h"

#include <inttypes.h>

#include "base/text.h"
#include "diagnosis/endpoint.h"
#include "diagnosis/expectations.h"
#include "diagnosis/path.h"
#include "diagnosis/probe_plan.h"
#include "diagnosis/proof.h"

/* An isolation test passes only by failing for its cause. */
static bool check_isolation(const struct evidence *evidence, struct failure *failure)
{
    struct error *error = &failure->error;
    struct quantity expected =
        param_format(PARAM_EXPECTED_CAUSE, evidence->params->value[PARAM_EXPECTED_CAUSE]);
    const struct probe_record *failed = path_failed_probe(evidence, error->cause);
    if (error->cause == cause_parse(expected.text) && !path_leaks(evidence, error->cause)) {
        if (!failed)
            return true;
        failure->side = NO_SIDE;
        return FAIL_AS(
            error, cause_status(failed->cause) == STATUS_ERROR ? failed->cause : CAUSE_UNKNOWN,
            "the case failed as expected, but the path could not be probed: %s", failed->message);
    }
    if (error->cause == cause_parse(expected.text) || !error->cause) {
        error_prepend(error, "the scenario expects %s, and %s", expected.text,
                      error->cause ? "some traffic crosses: " : "the case passed");
        error->cause = CAUSE_BELOW_THRESHOLD;
        failure->side = NO_SIDE;
        error_advise(error, "These endpoints are not kept apart as the scenario expects: check the "
                            "partitions, VLANs and access lists between them.");
    } else if (cause_status(error->cause) == STATUS_FAIL) {
        error_append(error, "; the scenario expects %s", expected.text);
    }
    return false;
}

void verdict_decide(const struct evidence *evidence, struct verdict *verdict)
{
    *verdict = (struct verdict){.failure.side = NO_SIDE};
    struct error *error = &verdict->failure.error;
    bool isolation = evidence->params->value[PARAM_EXPECTED_CAUSE] != UNSET;
    bool proven = proof_check(evidence, &verdict->failure);
    if (!proven)
        path_explain(evidence, &verdict->failure);
    else if (path_check_class(evidence, error) && !expectations_check(evidence, error))
        verdict->only_slow = !isolation && expectations_only_slow(evidence);
    verdict->passed =
        isolation ? check_isolation(evidence, &verdict->failure) : proven && !error->cause;
    verdict_warn(evidence, proven, &verdict->warnings);
}

void verdict_warn(const struct evidence *evidence, bool proven, struct text_list *warnings)
{
    const int64_t *value = evidence->params->value;
    int64_t retransmits = evidence_retransmits(evidence),
            link_errors = evidence_link_errors(evidence);
    if (link_errors > 0 && value[PARAM_MAX_LINK_ERRORS] == UNSET)
        text_list_add(warnings, "the ports counted %" PRId64 " link error%s", link_errors,
                      PLURAL(link_errors));
    if (!proven)
        return;
    if (retransmits > 0 && value[PARAM_MAX_RETRANSMITS] == UNSET)
        text_list_add(warnings, "the traffic arrived, but with %" PRId64 " retransmission%s",
                      retransmits, PLURAL(retransmits));

    if (value[PARAM_MIN_VS_BASELINE] != UNSET && evidence->references.has_baseline &&
        evidence->references.baseline <= 0)
        text_list_add(warnings,
                      "min_vs_baseline was not checked: the baseline has no figure for this id");

    const struct probe_record *found = &evidence->probes.of[evidence_main_probe(evidence)];
    if (cause_status(found->cause) == STATUS_SKIP)
        text_list_add(warnings, "the class was not checked on arrival: %s", found->message);
    if (value[PARAM_EXPECTED_DSCP] != UNSET && !probe_plan_checks_class(evidence))
        text_list_add(warnings,
                      "expect's dscp was not checked: that needs RoCEv2 between two devices");
}

static bool is_local(enum cause cause)
{
    return cause == CAUSE_NO_DEVICE || cause == CAUSE_NO_PROVIDER || cause == CAUSE_NO_PERMISSION ||
           cause == CAUSE_PORT_DOWN || cause == CAUSE_MEMLOCK || cause == CAUSE_BAD_GID ||
           (cause_status(cause) == STATUS_ERROR && cause != CAUSE_INTERRUPTED);
}

bool verdict_local_fault(const struct evidence *evidence, const struct verdict *verdict, int end,
                         struct error *error)
{
    const struct endpoint *endpoint = &evidence->sides[end].end;
    if (!evidence->routed)
        return !(evidence->shape.setup == SETUP_KERNEL && endpoint_lacks_rdma(endpoint)) &&
               !endpoint_check(endpoint, error);
    const struct failure *failure = &verdict->failure;
    *error = failure->error;
    return !verdict->passed && is_local(error->cause) && failure->side != NO_SIDE &&
           side_end(failure->side) == end;
}

void verdict_clear(struct verdict *verdict)
{
    text_list_clear(&verdict->warnings);
}
