/* Starting the connection to one host: by TCP, through ssh or srun, or to a local session. */
#pragma once

#include "controller/fleet_state.h"

/* The event loop carries on from here, until the remote is ready or closed. */
void launcher_start(struct remote *remote);
