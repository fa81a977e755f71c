/* One case on all its pairs: first its rounds, then retests of the slow pairs, then fault
 * isolation. */
#pragma once

#include "controller/run_state.h"

void case_run(struct run_state *run, const struct test_case *test_case);
