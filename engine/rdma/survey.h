/* Asks this host about its RDMA ports. Loads the providers, and never calls librdmacm. */
#pragma once

#include "model/host.h"

/* Fills in all but the name. A device that cannot be used becomes the host's cause. */
void survey_host(struct host *host);
