/* A run's topology in its journal. */
#pragma once

#include "controller/run_state.h"

/* Each record replaces the last. It is large, so before the run's end it is written only when the
 * number of cables has changed. A run that has traced nothing, and knows no subnet, has none. */
void run_topology_record(struct run_state *run, bool at_end);
/* Asks the subnets of InfiniBand. With a cable plan, it traces the fabric before the first case,
 * whatever the cases are. Under --only the plan names the switches, and is compared only with what
 * the cases trace. */
void run_topology_open(struct run_state *run);
/* After a case, or with NULL at the run's end: lists the cables whose switch ports have counted
 * errors. */
void run_topology_read_subnets(struct run_state *run, const char *case_name);
