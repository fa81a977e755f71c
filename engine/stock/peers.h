/* A stock program as a worker's peers. At each step it sends and receives what that program expects
 * there. At most steps that is nothing, and gather() returns this side's own value for every side.
 */
#pragma once

#include "stock/state.h"
#include "traffic/traffic.h"

void stock_peers_init(struct stock_peers *stock, const struct side *side, struct worker_job *job,
                      struct peers *controller);
/* The loop to run opposite the job's stock program: `usual`, unless its protocol needs another. */
const struct traffic *stock_traffic(const struct worker_job *job, const struct traffic *usual);
