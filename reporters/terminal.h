/* What a person who watches a run sees: a few lines for each result, and a summary at the end. */
#pragma once

#include "model/result.h"
#include "model/run_summary.h"
#include "reporters/terminal_stream.h"

void terminal_show_result(struct terminal *terminal, const struct result *result);
void terminal_show_summary(struct terminal *terminal, const struct run_summary *summary);
