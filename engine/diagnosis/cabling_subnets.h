/* Compares the cables of InfiniBand subnets with the plan. A subnet shows all its cables, so one
 * that is not found is missing. */
#pragma once

#include "diagnosis/cabling_match.h"

void cabling_subnets_check(struct cabling_match *match, struct cabling_scope scope);
