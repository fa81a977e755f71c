/* Which core a worker runs on. */
#pragma once

#include <sched.h>

/* Of the least used cores that this process may run on, one near the device; -1 if they are
 * unknown. `load` has the number of workers on each. */
int placement_choose(const char *device, const int load[CPU_SETSIZE]);
