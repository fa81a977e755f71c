/* Which probe to make next for a case, and when an earlier case's findings will do. */
#pragma once

#include "diagnosis/evidence.h"

struct inquiry {
    enum probe probe;
    bool diagnoses; /* it tries sizes too; else it only checks the class of a case that passed */
};

/* False once the evidence is complete. */
bool inquiry_next(const struct evidence *evidence, struct inquiry *next);

/* The probe that goes as the case's own traffic does. */
enum probe inquiry_main_probe(const struct evidence *evidence);
/* Whether a case that passes must have the class of its packets checked on arrival. */
bool inquiry_checks_class(const struct evidence *evidence);
/* Whether the path may be what failed. `failure` is from proof_check(). */
bool inquiry_suspects_path(const struct evidence *evidence, const struct error *failure);
/* Of the first failure. */
enum symptom inquiry_symptom(const struct evidence *evidence);

/* Both take the findings of an earlier case between the same addresses. */
bool inquiry_may_reuse(const struct findings *earlier, const struct evidence *failed);
bool inquiry_outdates(const struct findings *earlier, const struct evidence *passed);

static inline bool crossing_is_dead(const struct crossing *crossing)
{
    return crossing->classed == 0 && crossing->plain == 0;
}

/* Whether the case sends packets that are too large for that direction. */
bool inquiry_exceeds_limit(const struct evidence *evidence, const struct crossing *crossing);
