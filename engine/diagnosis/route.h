/* Chooses how two live endpoints address each other, or says why they cannot. */
#pragma once

#include "model/job.h"

/* `by_cm` is for a test that connects through rdma_cm. Adds to the array `warnings`. */
bool route_choose(const struct endpoint ends[SIDES], const struct params *params, bool by_cm,
                  struct route routes[SIDES], cJSON *warnings, struct error *error);
