/* Accepting TCP connections. */
#pragma once

#include "control/dial.h"

struct listener;

/* Takes the socket. `peer` is its address as text. */
typedef void listener_accepted(void *context, int fd, const char *peer);

/* An empty host is every address of both families, and port 0 is any free one. */
struct listener *listener_new(struct event_base *loop, const struct tcp_address *address,
                              listener_accepted *accepted, void *context, struct error *error);
/* "ADDRESS:PORT", as bound. */
const char *listener_name(const struct listener *listener);
void listener_free(struct listener *listener);
