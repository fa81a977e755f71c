/* Reading this host's facts and those of its RDMA ports. It loads the providers, and never calls
 * librdmacm. */
#pragma once

#include "model/host.h"

/* Fills in all but the name. The ports of a device that cannot be used are listed too, with a
 * `problem`. */
void host_facts_read(struct host *host);
