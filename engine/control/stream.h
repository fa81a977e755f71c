/* A non-blocking socket, with TLS or without, as bytes in and bytes out.
 *
 * libevent's bufferevents would do the same, but they ask epoll before each write and read each TLS
 * record in two calls. That is most of the system calls of a controller. */
#pragma once

#include <event2/buffer.h>

#include "control/tls.h"

struct stream {
    int fd;
    SSL *tls;           /* NULL without */
    bool wants_write;   /* the last call must be repeated once the socket is writable */
    const char *closed; /* why it has ended; else NULL */
    bool received;      /* it has read data, so a TLS handshake has succeeded */
};

/* Takes the socket. `tls` may be NULL. */
void stream_init(struct stream *stream, int fd, struct tls *tls);
/* Appends what has arrived, and returns whether there was any. It drives the TLS handshake too. */
bool stream_read(struct stream *stream, struct evbuffer *input);
/* Whether the TLS handshake is still under way; stream_write() waits for its end. */
bool stream_is_connecting(const struct stream *stream);
/* Removes from `output` what the socket takes. If the other end has gone, that is everything, and
 * stream_read() reports the end once it has read what that end sent last. */
void stream_write(struct stream *stream, struct evbuffer *output);
void stream_close(struct stream *stream);
