/* Why an endpoint cannot take part in a test. */
#pragma once

#include "model/host.h"

/* True if it can. */
bool endpoint_check(const struct endpoint *endpoint, struct error *error);
