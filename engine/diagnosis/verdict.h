/* From the evidence of a case, to whether it passed and why not. */
#pragma once

#include "base/text_list.h"
#include "diagnosis/evidence.h"

/* True for a pass. That of an isolation test leaves the failure that it expected in `error`; any
 * other leaves CAUSE_NONE. */
bool verdict_decide(const struct evidence *evidence, struct error *error);
/* Adds what a case survived to `warnings`. */
void verdict_warn(const struct evidence *evidence, struct text_list *warnings);
/* Whether it failed for nothing but its speed. */
bool verdict_is_slow(const struct evidence *evidence);
/* What the endpoint at that end says against itself, whoever its partner is. False if nothing. */
bool verdict_local_fault(const struct evidence *evidence, int end, struct error *error);
