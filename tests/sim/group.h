/* The sides of one case, joined across the simulated fabric. Real workers find each other by the
 * addresses that they trade; simulated ones trade their group's number. */
#pragma once

#include "sim/network.h"

/* All that the agents of a world share. Ready for use with its network's world set. */
struct sim_fabric {
    struct sim_network network;
    struct sim_group **groups; /* by number; NULL once ended */
    size_t group_count;
};

/* One side. Its owner fills it in, and keeps it in place until it has left. */
struct sim_member {
    const struct test *test;
    struct worker_job job;
    struct sim_port *port;
    struct outcome outcome;
    /* Called from the loop, when connecting or the traffic has ended for this side, well or with an
     * error in `outcome`. It must not leave the group. */
    void (*resume)(struct sim_member *member);
    struct sim_group *group; /* NULL while it is in none */
};

/* Makes a group for a server, and returns its number. */
int64_t sim_group_open(struct sim_fabric *fabric, struct event_base *loop,
                       struct sim_member *server);
/* Once every side has called it, they connect. A group that has ended never answers. */
void sim_group_connect(struct sim_fabric *fabric, int64_t number, struct sim_member *member);
/* Once every side has called it, the traffic runs. */
void sim_group_start(struct sim_member *member);
bool sim_group_is_moving(const struct sim_member *member);
/* Puts its counts into its outcome. The last member to leave ends the group. */
void sim_group_leave(struct sim_member *member);
