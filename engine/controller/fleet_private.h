/* What fleet.c, which keeps the channels, and reach.c, which opens them, share. */
#pragma once

#include "controller/fleet.h"
#include "controller/login.h"

struct remote {
    struct fleet *fleet;
    struct host *host;
    const struct target *target;
    char address_text[340];
    enum {
        GONE,
        QUEUED,
        GREETING,
        SERVING
    } state;
    int64_t started_at;
    struct login *login;
    bool logging_in;
    struct dial *dial;
    struct channel *channel;
    pid_t session; /* of a local host */
};

/* Opens a channel on the socket, and says hello. */
void remote_greet(struct remote *remote, int fd, struct tls *tls);
/* Its host gets that trouble. */
void remote_fail(struct remote *remote, const struct error *error);
/* `why` follows "cannot reach the agent: " or "lost the agent: ". */
void remote_give_up(struct remote *remote, const char *why);
/* Says goodbye to every host, and waits until their ports are free. */
void fleet_release(struct fleet *fleet);

/* reach.c */
void fleet_start_local(struct fleet *fleet);
void fleet_connect_all(struct fleet *fleet);
