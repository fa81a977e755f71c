/* Reading the values of a world file. Each mistake is added to `errors`, and a member that is
 * absent or wrong gives the fallback. */
#pragma once

#include "plan/host_list.h"
#include "plan/yaml_members.h"
#include "sim/world.h"

enum sim_unit {
    SIM_NUMBER,
    SIM_RATE,
    SIM_SHARE,
    SIM_TIME,
    SIM_FLAG
};

int64_t sim_read_value(struct input_errors *errors, const struct member *member, enum sim_unit unit,
                       int64_t fallback);
/* A number from `least` to `most`. */
int64_t sim_read_bounded(struct input_errors *errors, const struct member *member, int64_t least,
                         int64_t most, int64_t fallback);
/* The index of the word. */
int sim_read_choice(struct input_errors *errors, const struct member *member,
                    const char *const *words, int count, int fallback);
/* Names with ranges, as --hosts takes them. The list needs host_list_clear() either way. */
bool sim_read_names(struct input_errors *errors, const struct member *member,
                    struct host_list *names);
/* How many items its list has. */
size_t sim_read_length(struct input_errors *errors, const struct member *member);
/* Whether `map`, which is `what`, has the member. */
bool sim_require(struct input_errors *errors, const struct node *map, const char *what,
                 const struct member *member, const char *key);

enum {
    SIM_PORTS = 1,
    SIM_HOSTS = 2, /* a host stands for all its ports */
    SIM_SWITCHES = 4,
    SIM_ANY_NODE = SIM_PORTS | SIM_HOSTS | SIM_SWITCHES,
    SIM_LINKS = 8
};

/* A flag for each of the world's nodes, or with SIM_LINKS for each link: whether the member names
 * it, by ranges and globs. NULL for a member that is absent. The caller frees it. */
bool *sim_read_parts(struct input_errors *errors, const struct member *member,
                     const struct sim_world *world, int kinds);
