/* The path probe over UD queue pairs that are set up without rdma_cm. */
#pragma once

#include "traffic/traffic.h"

extern const struct traffic traffic_probe_rdma;
