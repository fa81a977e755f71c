/* Which probe to make next for a case, and when an earlier case's findings will do. */
#pragma once

#include "diagnosis/evidence.h"

struct probe_plan {
    enum probe probe;
    bool diagnoses; /* it tries sizes too; else it only checks the class of a case that passed */
};

/* False once the evidence is complete. */
bool probe_plan_next(const struct evidence *evidence, struct probe_plan *next);

/* The probe that goes as the case's own traffic does. */
enum probe evidence_main_probe(const struct evidence *evidence);
/* Whether a case that passes must have the class of its packets checked on arrival. */
bool probe_plan_checks_class(const struct evidence *evidence);
/* Whether the path may be what failed. `failure` is from proof_check(). */
bool probe_plan_suspects_path(const struct evidence *evidence, const struct error *failure);
/* Of the first failure. */
enum symptom evidence_symptom(const struct evidence *evidence);

/* Both take the findings of an earlier case between the same addresses. */
bool probe_plan_may_reuse(const struct probe_records *earlier, const struct evidence *failed);
bool probe_plan_outdates(const struct probe_records *earlier, const struct evidence *passed);

static inline bool probe_result_is_dead(const struct probe_result *probe_result)
{
    return probe_result->classed == 0 && probe_result->plain == 0;
}

/* Whether the case sends packets that are too large for that direction. */
bool probe_plan_exceeds_limit(const struct evidence *evidence,
                              const struct probe_result *probe_result);
