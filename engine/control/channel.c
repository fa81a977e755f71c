#include "control/channel.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <string.h>

#include "control/protocol.h"

struct channel {
    struct bufferevent *stream;
    struct event *tick;
    const struct channel_handler *handler;
    void *context;
    /* Counted in ticks, not read from the clock: if this process is held up, the other is not
     * blamed. */
    int silent_ticks;
    bool encrypted, heard, closed, delivering, freed;
    char *send_failure;
};

static void close_with(struct channel *channel, const char *why)
{
    if (channel->closed)
        return;
    channel->closed = true;
    event_del(channel->tick);
    bufferevent_disable(channel->stream, EV_READ | EV_WRITE);
    channel->handler->closed(channel->context, why);
}

/* False when there is no whole frame left, or the channel has closed. */
static bool deliver_one(struct channel *channel)
{
    struct evbuffer *input = bufferevent_get_input(channel->stream);
    uint8_t header[FRAME_HEADER];
    struct error error;
    size_t length;
    if (evbuffer_copyout(input, header, sizeof(header)) < FRAME_HEADER)
        return false;
    if (!frame_length(header, &length, &error)) {
        close_with(channel, error.message);
        return false;
    }
    if (evbuffer_get_length(input) < FRAME_HEADER + length)
        return false;
    evbuffer_drain(input, FRAME_HEADER);
    if (length == 0)
        return true;

    cJSON *message =
        frame_decode((const char *)evbuffer_pullup(input, (ssize_t)length), length, &error);
    evbuffer_drain(input, length);
    if (message)
        channel->handler->message(channel->context, message);
    else
        close_with(channel, error.message);
    cJSON_Delete(message);
    return !channel->closed && !channel->freed;
}

static void on_readable(struct bufferevent *stream, void *context)
{
    (void)stream;
    struct channel *channel = context;
    channel->silent_ticks = 0;
    channel->heard = true;
    channel->delivering = true;
    for (bool more = !channel->closed; more;)
        more = deliver_one(channel);
    channel->delivering = false;
    if (channel->freed)
        channel_free(channel);
}

static void on_event(struct bufferevent *stream, short what, void *context)
{
    struct channel *channel = context;
    if (!(what & (BEV_EVENT_EOF | BEV_EVENT_ERROR)))
        return;
    const char *why = "the connection was closed";
    for (unsigned long code; channel->encrypted && (code = bufferevent_get_openssl_error(stream));)
        if (!channel->heard && ERR_GET_LIB(code) == ERR_LIB_SSL &&
            !strstr(tls_explain(code), "eof"))
            why = tls_explain(code);
    ERR_clear_error();
    close_with(channel, why);
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct channel *channel = context;
    char why[64];
    snprintf(why, sizeof(why), "it was silent for %d s", SILENT_SECONDS);
    if (channel->send_failure)
        close_with(channel, channel->send_failure);
    else if (++channel->silent_ticks >= SILENT_SECONDS)
        close_with(channel, why);
    else
        bufferevent_write(channel->stream, (uint8_t[FRAME_HEADER]){0}, FRAME_HEADER);
}

struct channel *channel_new(struct event_base *loop, int fd, struct tls *tls,
                            const struct channel_handler *handler, void *context)
{
    struct channel *channel = xcalloc(1, sizeof(*channel));
    channel->handler = handler;
    channel->context = context;
    channel->encrypted = tls != NULL;
    evutil_make_socket_nonblocking(fd);
    if (tls) {
        SSL *session = tls_session(tls);
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        channel->stream = or_abort(bufferevent_openssl_socket_new(
            loop, fd, session,
            SSL_is_server(session) ? BUFFEREVENT_SSL_ACCEPTING : BUFFEREVENT_SSL_CONNECTING,
            BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS));
    } else {
        channel->stream = or_abort(bufferevent_socket_new(loop, fd, BEV_OPT_CLOSE_ON_FREE));
    }
    bufferevent_setcb(channel->stream, on_readable, NULL, on_event, channel);
    bufferevent_enable(channel->stream, EV_READ | EV_WRITE);
    channel->tick = or_abort(event_new(loop, -1, EV_PERSIST, on_tick, channel));
    if (handler->heartbeats)
        event_add(channel->tick, &(struct timeval){.tv_sec = 1});
    return channel;
}

void channel_forward(struct channel *channel, const cJSON *message)
{
    if (channel->closed || channel->send_failure)
        return;
    struct error error;
    size_t size;
    char *frame = frame_encode(message, &size, &error);
    if (frame) {
        bufferevent_write(channel->stream, frame, size);
    } else {
        channel->send_failure = xstrdup(error.message);
        event_active(channel->tick, EV_TIMEOUT, 0);
    }
    free(frame);
}

void channel_send(struct channel *channel, cJSON *message)
{
    channel_forward(channel, message);
    cJSON_Delete(message);
}

void channel_free(struct channel *channel)
{
    if (!channel)
        return;
    channel->freed = true;
    if (channel->delivering)
        return;
    event_free(channel->tick);
    bufferevent_free(channel->stream);
    free(channel->send_failure);
    free(channel);
}

void channel_free_loop(struct event_base *loop)
{
    /* libevent frees a stream only after its deferred callbacks have run. */
    event_base_loop(loop, EVLOOP_NONBLOCK);
    event_base_free(loop);
}
