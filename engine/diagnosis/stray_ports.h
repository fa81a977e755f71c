/* Finds the ports that hang on another rail's leaf, where each leaf serves few rails. */
#pragma once

#include "diagnosis/subnet_report.h"

/* Over all the topology's subnets, since rails may be separate ones. It ignores the report's `map`.
 * `are_planned` is NULL, or has by subnet and port those that a plan judges.
 */
void stray_ports_find(struct subnet_report report, bool *const *are_planned);
