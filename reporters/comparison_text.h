/* Shows what comparison_make() found, and judges it. */
#pragma once

#include "model/run_summary.h"
#include "reporters/terminal_stream.h"

enum exit_status comparison_exit_status(const cJSON *comparison);
void comparison_show(struct terminal *terminal, const cJSON *comparison);
