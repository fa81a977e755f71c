/* Which cores a worker runs on. */
#pragma once

#include <sched.h>

/* Adds up to `count` to `chosen`: of the least used that this process may run on, those near the
 * device. `load` has the number of workers on each. */
void placement_choose(const char *device, const int load[CPU_SETSIZE], int count,
                      cpu_set_t *chosen);
