/* What one reading of a subnet's counters shows: errors of unknown age, and counters that are
 * stuck. */
#pragma once

#include "diagnosis/subnet_report.h"

void counter_notes_add(const struct subnet_report *report);
