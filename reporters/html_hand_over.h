/* The parts of report.html for those who did not run it: what was proved, the work list, and what
 * was mended. Each writes nothing if it has nothing to say. */
#pragma once

#include <stdio.h>

#include "model/run_summary.h"

void html_put_proof(FILE *out, const struct run_summary *summary);
void html_put_work_list(FILE *out, const struct run_summary *summary);
void html_put_mended(FILE *out, const struct run_summary *summary);
