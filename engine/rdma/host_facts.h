/* Asks this host about its RDMA ports. Loads the providers, and never calls librdmacm. */
#pragma once

#include "model/host.h"

/* Fills in all but the name. The ports of a device that cannot be used have a cause. */
void host_facts_read(struct host *host);
