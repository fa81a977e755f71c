/* Connecting to all hosts: a limited number of logins at a time, and again under --wait. */
#pragma once

#include "controller/fleet_state.h"

/* Returns once no remote is queued or connecting. */
void fleet_connect_all(struct fleet *fleet);
