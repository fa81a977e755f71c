/* Reading a world from its YAML file. docs/simulator.md has the keys. */
#pragma once

#include "sim/values.h"

/* Prints every mistake. The world needs sim_world_clear() either way. */
bool sim_world_read(struct sim_world *world, const char *path);

/* Without the member, one switch has a cable to every port. */
void sim_read_switches(struct input_errors *errors, const struct member *member,
                       struct sim_world *world);

/* Each reads one item of its list. */
void sim_read_hosts(struct input_errors *errors, const struct node *item, struct sim_world *world);
void sim_read_routers(struct input_errors *errors, const struct node *item,
                      struct sim_world *world);
void sim_read_cables(struct input_errors *errors, const struct node *item, struct sim_world *world);
void sim_read_table(struct input_errors *errors, const struct node *item, struct sim_world *world);
void sim_read_fault(struct input_errors *errors, const struct node *item, struct sim_world *world);
