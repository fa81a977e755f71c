/* Why an endpoint cannot take part in a test. */
#pragma once

#include "model/host.h"

/* True if it can. */
bool endpoint_check(const struct endpoint *endpoint, struct error *error);
/* Whether its host is up, but has no RDMA device there that fabcheck can use. */
bool endpoint_lacks_rdma(const struct endpoint *endpoint);
