/* Chooses how two live endpoints address each other, or says why they cannot. */
#pragma once

#include "model/shape.h"

/* Adds to the array `warnings`. */
bool route_choose(const struct endpoint ends[ENDS], const struct params *params,
                  const struct shape *shape, struct route routes[ENDS], cJSON *warnings,
                  struct error *error);
/* Turns a case's routes into those of a probe that goes the same way by verbs. */
bool route_by_verbs(const struct endpoint ends[ENDS], const struct params *params,
                    struct route routes[ENDS], struct error *error);
