/* Answers a controller's `ask_subnet`, which docs/design.md describes. It blocks, and the libraries
 * print, so it needs a process of its own. */
#pragma once

#include "base/json.h"

/* Adds to `reply` what was asked for, or an error. It asks nothing more after `ends_at`. */
void subnet_answer(const cJSON *question, int64_t ends_at, cJSON *reply);
