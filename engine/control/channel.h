/* Messages in both directions over a socket, in an event loop; with TLS or without. */
#pragma once

#include <event2/event.h>

#include "control/frame.h"
#include "control/tls.h"

/* A handler may free its channel. */
struct channel_handler {
    /* The message lasts for the call. Over TLS, it came from a holder of the key. */
    void (*message)(void *context, const cJSON *message);
    /* The last call; the owner still frees the channel. */
    void (*closed)(void *context, const char *why);
    bool heartbeats; /* send them, and close when the other end falls silent */
};

struct channel;

/* Takes the socket. `tls` may be NULL; it and `handler` outlive the channel. */
struct channel *channel_new(struct event_base *loop, int fd, struct tls *tls,
                            const struct channel_handler *handler, void *context) NEVER_NULL;
/* Messages are queued, and all that the running callbacks have queued leave in one write. A failure
 * is reported later, through `closed`. channel_send() takes the message. */
void channel_send(struct channel *channel, cJSON *message);
void channel_forward(struct channel *channel, const cJSON *message);
/* Takes the message, and lets it wait up to `delay` for others to leave with. */
void channel_send_within(struct channel *channel, cJSON *message, int64_t delay);
/* Drops what has not been sent. */
void channel_free(struct channel *channel);
