/* A saved topology of InfiniBand: the output of `ibnetdiscover`, or of `fabcheck topology --json`.
 */
#pragma once

#include "model/cable_plan.h"
#include "model/subnet.h"
#include "plan/input_errors.h"

/* Ready for use when zeroed. */
struct saved_subnets {
    struct subnet *list;
    size_t count;
};

/* Whether the decoded text is meant to be one. */
bool topology_file_is(const char *text);
/* Adds the file's subnets. They need saved_subnets_clear() even after an error. */
void topology_file_read(struct saved_subnets *saved, const char *text, size_t size,
                        struct input_errors *errors);
/* Takes the file's cables as the plan, whose devices are then GUIDs. */
void topology_file_read_plan(struct cable_plan *plan, const char *text, size_t size,
                             struct input_errors *errors);
void saved_subnets_clear(struct saved_subnets *saved);
