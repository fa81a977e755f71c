/* The nodes of the current Slurm allocation. */
#pragma once

#include "controller/fleet.h"
#include "plan/host_list.h"

bool slurm_list_nodes(struct host_list *names, struct error *error);
/* Where Slurm has another address for a node than its name, gives its target that. */
void slurm_find_addresses(const struct host_list *names, struct target *targets);
