/* Making TCP connections: names, then each of their addresses in turn, all with deadlines. */
#pragma once

#include <event2/event.h>
#include <netdb.h>

#include "base/error.h"

struct tcp_address {
    char host[256]; /* may be empty */
    int port;
};

/* HOST, HOST:PORT, :PORT, [IPV6], [IPV6]:PORT or a bare IPv6 address. */
bool tcp_address_parse(struct tcp_address *address, const char *text, int default_port,
                       struct error *error);

struct dial;

/* Called once, from the loop: with a connected socket, which it takes, or with -1 and the reason.
 * It may free the dial. */
typedef void dial_done(void *context, int fd, const char *why);

struct dial *dial_start(struct event_base *loop, const struct tcp_address *address, dial_done *done,
                        void *context) NEVER_NULL;
void dial_free(struct dial *dial);
