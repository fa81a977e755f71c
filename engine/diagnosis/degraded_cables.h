/* Finds a subnet's cables that run below what both of their ports are allowed, or below their like.
 */
#pragma once

#include "diagnosis/subnet_report.h"

void degraded_cables_find(const struct subnet_report *report);
