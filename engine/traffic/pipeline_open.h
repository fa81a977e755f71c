/* Setting a pipeline up, as deep as both devices and both memlock limits allow. */
#pragma once

#include "traffic/pipeline_state.h"

/* Connects, and waits for the other side at `step`. The memory budget is divided among `threads`
 * pipelines. The pipeline needs pipeline_close() even after a failure. */
bool pipeline_open(struct pipeline *pipeline, struct traffic_context *context, int64_t threads,
                   const char *step, struct error *error);
void pipeline_close(struct pipeline *pipeline);
