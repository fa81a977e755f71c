/* How far a port's counters move during a case. They count other jobs' traffic too. */
#pragma once

#include "model/outcome.h"
#include "model/worker_job.h"

/* The counters that the port has, by name. The caller deletes the object. */
cJSON *counters_read(const struct route *route);
/* Puts each counter's growth since `before` into the outcome. `quiet_since` is when the traffic
 * ended. A counter that the port does not have is left out: it is unknown, not zero. */
void counters_since(const struct route *route, const cJSON *before, int64_t quiet_since,
                    struct outcome *outcome);
