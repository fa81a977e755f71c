/* The part of `plan` that takes hosts: their rails, and the rounds on them. */
#pragma once

#include "cli/host_selection.h"
#include "plan/plan.h"

/* Returns the exit status. */
int plan_show_hosts(struct terminal *terminal, const struct plan *plan,
                    struct host_selection *selection);
