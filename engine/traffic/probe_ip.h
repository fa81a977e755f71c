/* The path probe over the kernel's UDP. It also asks the kernel by which interfaces the datagrams
 * leave and arrive. */
#pragma once

#include "traffic/traffic.h"

extern const struct traffic traffic_probe_ip;
