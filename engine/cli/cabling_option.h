/* --cabling FILE, and the file of a saved topology, which `run` and `topology` take. */
#pragma once

#include "cli/input_file.h"
#include "plan/topology_file.h"

#define CABLING_OPTION(word) \
    { \
        "cabling", "FILE", "the cable plan, which cables must match: CSV, or a saved topology", \
            .value = &(word) \
    }

/* Reads the file, unless it has its text from a journal, and prints its errors. Without a `word`
 * the plan stays empty. The plan needs cable_plan_clear() even after a failure. */
bool cabling_option_read(struct input_file *file, struct cable_plan *plan);
/* Likewise. It adds to `saved`. */
bool cabling_option_read_topology(struct input_file *file, struct saved_subnets *saved);
