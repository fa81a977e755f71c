/* Whether the sides' own reports prove a pass, before any probe and any expectation. */
#pragma once

#include "diagnosis/evidence.h"

bool proof_check(const struct evidence *evidence, struct error *error);
/* Only whether every side finished without a failure: all that a probe must. */
bool proof_check_reports(const struct evidence *evidence, struct error *error);
