#include "diagnosis/verdict.h"

#include <inttypes.h>

#include "base/text.h"
#include "diagnosis/expectations.h"
#include "diagnosis/inquiry.h"
#include "diagnosis/path.h"
#include "diagnosis/proof.h"

/* An isolation test passes only by failing for its cause. */
static bool check_isolation(const struct evidence *evidence, struct error *error)
{
    struct quantity expected =
        param_spell(PARAM_EXPECTED_CAUSE, evidence->params->value[PARAM_EXPECTED_CAUSE]);
    if (error->cause == cause_parse(expected.text) && !path_leaks(evidence, error->cause))
        return true;
    if (error->cause == cause_parse(expected.text) || !error->cause) {
        error_prepend(error, "expect wants %s, and %s", expected.text,
                      error->cause ? "some traffic crosses: " : "the case passed");
        error->cause = CAUSE_BELOW_THRESHOLD;
        error_advise(error, "These endpoints are not kept apart as the scenario expects: check the "
                            "partitions, VLANs and access lists between them.");
    } else if (cause_status(error->cause) == STATUS_FAIL) {
        error_append(error, "; expect wants %s", expected.text);
    }
    return false;
}

bool verdict_decide(const struct evidence *evidence, struct error *error)
{
    if (!proof_check(evidence, error))
        path_explain(evidence, error);
    else if (path_check_class(evidence, error) && expectations_check(evidence, error))
        error_set(error, CAUSE_NONE, "%s", "");
    if (evidence->params->value[PARAM_EXPECTED_CAUSE] != UNSET)
        return check_isolation(evidence, error);
    return !error->cause;
}

void verdict_warn(const struct evidence *evidence, cJSON *warnings)
{
    const int64_t *value = evidence->params->value;
    int64_t retransmits = evidence_retransmits(evidence),
            link_errors = evidence_link_errors(evidence);
    if (link_errors > 0 && value[PARAM_MAX_LINK_ERRORS] == UNSET)
        json_push_text(warnings, "the ports counted %" PRId64 " link error%s", link_errors,
                       PLURAL(link_errors));
    if (!proof_check(evidence, &(struct error){0}))
        return;
    if (retransmits > 0 && value[PARAM_MAX_RETRANSMITS] == UNSET)
        json_push_text(warnings, "it survived %" PRId64 " retransmission%s", retransmits,
                       PLURAL(retransmits));

    const struct finding *found = &evidence->findings.of[inquiry_main_probe(evidence)];
    if (cause_status(found->cause) == STATUS_SKIP)
        json_push_text(warnings, "the class was not checked on arrival: %s", found->message);
    if (value[PARAM_EXPECTED_DSCP] != UNSET && !inquiry_checks_class(evidence))
        json_push_text(warnings,
                       "expect's dscp was not checked: that takes RoCEv2 between two devices");
}
