/* Which cores a worker runs on. */
#pragma once

#include <sched.h>

/* Adds up to `count` cores to `chosen`: the least used ones that this process may run on, and
 * among those the ones near the device. `load` has the number of workers on each core. */
void placement_choose(const char *device, const int load[CPU_SETSIZE], int count,
                      cpu_set_t *chosen);
