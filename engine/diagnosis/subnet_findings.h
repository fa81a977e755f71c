/* What is wrong with the InfiniBand subnets of a topology, as far as they tell by themselves. */
#pragma once

#include "diagnosis/subnet_report.h"

/* Adds to what topology_to_json() made. Only a whole subnet's scope has the counters' notes, and
 * any other skips the subnets that are from a file. stray_ports.h has `are_planned`. */
void subnet_findings_add(const struct topology *topology, enum subnet_scope scope,
                         bool *const *are_planned, cJSON *json);
