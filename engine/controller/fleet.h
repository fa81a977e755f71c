/* The hosts of a run, and the controller's channel to each. */
#pragma once

#include "control/channel.h"
#include "control/dial.h"
#include "model/host.h"

/* How a host's session is reached. */
struct target {
    const char *name;
    enum launcher {
        LAUNCH_TCP,
        LAUNCH_LOCAL,
        LAUNCH_SSH,   /* `address` has [USER@]HOST, and a port or 0 */
        LAUNCH_SLURM, /* `name` is the node's, and `address` has its host */
        LAUNCH_NONE   /* it is excluded */
    } launcher;
    struct tcp_address address;
};

/* All that it points to outlives the fleet. */
struct fleet_config {
    const struct target *targets;
    size_t count;
    struct tls *tls;
    const char *key;        /* for the agents that srun starts */
    const char *agent_path; /* on the hosts; NULL to look for it */
    bool claim;             /* the hosts' RDMA ports, until fleet_close(); else no case can start */
    int64_t wait;           /* for agents that are busy or cannot be reached */
};

/* A host that is lost has the reason as its cause by the time that `lost` is called. */
struct fleet_listener {
    void (*message)(void *context, const struct host *host, const cJSON *message);
    void (*lost)(void *context, const struct host *host);
    void *context;
};

struct fleet {
    struct host *hosts;
    size_t count;
    int interruptions; /* SIGINT, SIGTERM and SIGHUP so far */
    struct fleet_listener listener;

    struct fleet_config config;
    cJSON *hello;
    size_t logins; /* that are in progress */
    struct event_base *loop;
    struct remote *remotes;
    struct event *signals[3], *tick;
};

/* Raises the limit on open files, and fails if it is still too low for those hosts. */
bool fleet_afford(const struct target *targets, size_t count, struct error *error);
/* Returns once every host has told its facts or has a cause. */
struct fleet *fleet_open(const struct fleet_config *config) NEVER_NULL;
/* Takes the message. */
void fleet_send(struct fleet *fleet, const struct host *host, cJSON *message);
/* Handles what happens next; returns within a second. */
void fleet_step(struct fleet *fleet);
/* Handles what has happened, such as a signal or a heartbeat that is due, without waiting. */
void fleet_catch_up(struct fleet *fleet);
/* Gives up on a host whose agent speaks but does not do as it is told. */
void fleet_drop(struct fleet *fleet, const struct host *host, const char *why);
void fleet_close(struct fleet *fleet);
