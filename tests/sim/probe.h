/* What the datagram probes find on a simulated path. */
#pragma once

#include "sim/random.h"
#include "sim/traffic.h"

/* Fills in what became of each end's datagrams, and returns how long the probe takes. */
int64_t sim_probe(const struct sim_world *world, const struct sim_traffic *traffic,
                  struct sim_port *const ports[ENDS], struct sim_random random,
                  struct probe_result results[ENDS]);
