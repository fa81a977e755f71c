/* Whether traffic keeps to a subnet's forwarding tables. No standard query tells of adaptive
 * routing, but the switches count what they send: other traffic can only add to that. */
#pragma once

#include "diagnosis/switch_errors.h"

/* `due` has, by link, the bytes that results have sent over it by the tables since the last
 * reading. Call it before switch_errors_update(). Returns a port that sent under half of its due
 * while its switch's other ports made up for that, or NO_SUBNET_PORT. */
int route_loads_find_bypassed(const struct switch_errors *errors, const int64_t *due);
