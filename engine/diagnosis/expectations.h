/* The bounds under `expect`, for a case whose traffic has passed. */
#pragma once

#include "diagnosis/evidence.h"

bool expectations_check(const struct evidence *evidence, struct error *error);
