#include "control/stream.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    CHUNK = 16 * 1024 /* the largest TLS record */
};

static const char closed_by_peer[] = "the connection was closed";

void stream_init(struct stream *stream, int fd, struct tls *tls)
{
    *stream = (struct stream){.fd = fd};
    evutil_make_socket_nonblocking(fd);
    if (!tls)
        return;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    stream->tls = tls_session(tls);
    SSL_set_fd(stream->tls, fd);
    SSL_set_read_ahead(stream->tls, true);
    SSL_set_mode(stream->tls, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE |
                                  SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
}

/* SSL_get_error() is right only if the error queue was empty before the call that failed. */
static int read_some(const struct stream *stream, void *bytes, int size)
{
    if (!stream->tls)
        return (int)read(stream->fd, bytes, size);
    ERR_clear_error();
    return SSL_read(stream->tls, bytes, size);
}

static int write_some(const struct stream *stream, const void *bytes, int size)
{
    if (!stream->tls)
        return (int)send(stream->fd, bytes, size, MSG_NOSIGNAL);
    ERR_clear_error();
    return SSL_write(stream->tls, bytes, size);
}

/* For a call that returned `result` and moved no bytes: whether it only has to be repeated. */
static bool would_block(struct stream *stream, int result)
{
    if (!stream->tls)
        return result < 0 && (errno == EAGAIN || errno == EINTR);
    int reason = SSL_get_error(stream->tls, result);
    stream->wants_write |= reason == SSL_ERROR_WANT_WRITE;
    return reason == SSL_ERROR_WANT_READ || reason == SSL_ERROR_WANT_WRITE;
}

static const char *why_closed(const struct stream *stream)
{
    const char *why = closed_by_peer;
    for (unsigned long code; stream->tls && (code = ERR_get_error());)
        if (!stream->received && tls_is_handshake_failure(code))
            why = tls_explain(code);
    return why;
}

bool stream_read(struct stream *stream, struct evbuffer *input)
{
    char chunk[CHUNK];
    bool any = false;
    stream->wants_write = false;
    /* What OpenSSL has read ahead does not make the socket readable again. */
    do {
        int size = read_some(stream, chunk, sizeof(chunk));
        if (size <= 0) {
            if (!would_block(stream, size))
                stream->closed = why_closed(stream);
            break;
        }
        evbuffer_add(input, chunk, size);
        stream->received = any = true;
    } while (stream->tls && SSL_has_pending(stream->tls));
    return any;
}

bool stream_is_connecting(const struct stream *stream)
{
    return stream->tls && !SSL_is_init_finished(stream->tls);
}

void stream_write(struct stream *stream, struct evbuffer *output)
{
    for (size_t left; !stream_is_connecting(stream) && (left = evbuffer_get_length(output));) {
        int size = (int)MIN(left, CHUNK);
        const void *chunk = evbuffer_pullup(output, size);
        int written = write_some(stream, chunk, size);
        if (written <= 0 && would_block(stream, written)) {
            stream->wants_write = true;
            return;
        }
        if (written <= 0) {
            /* Bytes are dropped here, so nothing may follow them: the other end must see the end of
             * the stream. */
            shutdown(stream->fd, SHUT_WR);
        }
        evbuffer_drain(output, written > 0 ? (size_t)written : left);
    }
}

void stream_close(struct stream *stream)
{
    SSL_free(stream->tls);
    close(stream->fd);
}
