/* What a run that passed has proved and what it has not, for a reader who does not know fabcheck.
 */
#pragma once

#include "model/run_summary.h"

/* Both are sentences, which have users' text. The caller clears them. */
struct text_list proof_text_proved(const struct run_summary *summary);
/* Without the gaps, which every report has beside its verdict. */
struct text_list proof_text_not_checked(const struct run_summary *summary);
