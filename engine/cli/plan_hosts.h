/* What `fabcheck plan` shows when it is given hosts: their rails, and the pairs of each round. */
#pragma once

#include "cli/host_selection.h"
#include "plan/plan.h"

/* Returns the exit status. */
int plan_show_hosts(struct terminal *terminal, const struct plan *plan,
                    struct host_selection *selection);
