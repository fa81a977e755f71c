/* The hosts of a run, and the controller's channel to each. */
#pragma once

#include "control/channel.h"
#include "control/dial.h"
#include "model/host.h"

/* How a host's session is reached. */
struct target {
    const char *name;
    enum {
        LAUNCH_TCP,
        LAUNCH_LOCAL
    } launcher;
    struct tcp_address address;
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

    struct event_base *loop;
    struct remote *remotes;
    struct event *signals[3], *tick;
};

/* Returns once every host has told its facts or has a cause. With `claim`, their RDMA ports are
 * this run's until fleet_close(); without, no case can be started. `tls` outlives the fleet. */
struct fleet *fleet_open(const struct target *targets, size_t count, struct tls *tls,
                         bool claim) NEVER_NULL;
/* Takes the message. */
void fleet_send(struct fleet *fleet, const struct host *host, cJSON *message);
/* Handles what happens next; returns within a second. */
void fleet_step(struct fleet *fleet);
/* Handles what has happened, such as a signal or a heartbeat that is due, without waiting. */
void fleet_catch_up(struct fleet *fleet);
/* Gives up on a host whose agent speaks but does not do as it is told. */
void fleet_drop(struct fleet *fleet, const struct host *host, const char *why);
void fleet_close(struct fleet *fleet);
