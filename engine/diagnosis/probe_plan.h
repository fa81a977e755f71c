/* Which probe to make next after a case, and when an earlier case's probes can be used instead. */
#pragma once

#include "diagnosis/evidence.h"

struct probe_plan {
    enum probe probe;
    /* It looks for the cause of a failure, so it tries large datagrams too. Otherwise it sends only
     * small ones, which is enough to check a class or to see that a path is alive. */
    bool diagnoses;
};

/* False once the evidence is complete. */
bool probe_plan_next(const struct evidence *evidence, struct probe_plan *next);
/* Whether a case that passes must have the class of its packets checked on arrival. */
bool probe_plan_checks_class(const struct evidence *evidence);
/* Whether the path may be what failed. `failure` is from proof_check(). */
bool probe_plan_suspects_path(const struct evidence *evidence, const struct error *failure);

/* `earlier` are the probes of an earlier case between the same addresses. Whether they explain this
 * failure too; and whether this pass shows that they no longer hold. */
bool probe_plan_may_reuse(const struct probe_records *earlier, const struct evidence *failed);
bool probe_plan_outdates(const struct probe_records *earlier, const struct evidence *passed);

static inline bool probe_result_is_dead(const struct probe_result *probe_result)
{
    return probe_result->classed == 0 && probe_result->plain == 0;
}

/* Whether the case sends packets that are too large for that direction. */
bool probe_plan_exceeds_limit(const struct evidence *evidence,
                              const struct probe_result *probe_result);
