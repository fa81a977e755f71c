/* Writes the journal of a sign-off: one run and its reruns as one. docs/acceptance.md gives the
 * rules. */
#pragma once

#include "model/journal.h"
#include "reporters/joined_runs.h"

/* The journal is open, and has not begun. */
bool signoff_write(struct joined_runs *runs, struct journal *journal, struct error *error);
