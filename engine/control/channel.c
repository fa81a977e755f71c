#include "control/channel.h"

#include <stdio.h>

#include "base/json_arena.h"
#include "control/protocol.h"
#include "control/stream.h"

struct channel {
    struct stream stream;
    struct evbuffer *input, *output;
    struct event *readable, *writable, *flush, *tick;
    const struct channel_handler *handler;
    void *context;
    /* Silence is counted in ticks, and not read from the clock, so that the other end is not blamed
     * for a time when this process was suspended. */
    int silent_ticks;
    bool closed, delivering, freed;
    char *send_failure;
};

static void close_with(struct channel *channel, const char *why)
{
    if (channel->closed)
        return;
    channel->closed = true;
    event_del(channel->tick);
    event_del(channel->readable);
    event_del(channel->writable);
    event_del(channel->flush);
    channel->handler->closed(channel->context, why);
}

/* False when there is no whole frame left, or the channel has closed. */
static bool deliver_one(struct channel *channel, struct json_arena *arena)
{
    struct evbuffer *input = channel->input;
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

    const cJSON *message =
        json_arena_parse(arena, (const char *)evbuffer_pullup(input, (ssize_t)length), length);
    evbuffer_drain(input, length);
    if (message)
        channel->handler->message(channel->context, message);
    else
        close_with(channel, FRAME_NOT_AN_OBJECT);
    return !channel->closed && !channel->freed;
}

static void flush(struct channel *channel)
{
    event_del(channel->flush);
    stream_write(&channel->stream, channel->output);
    if (channel->stream.wants_write)
        event_add(channel->writable, NULL);
}

static void on_flush(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    flush(context);
}

/* A TLS read can need the socket to be writable, so both events come here. */
static void on_socket(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    struct channel *channel = context;
    bool was_connecting = stream_is_connecting(&channel->stream);
    if (stream_read(&channel->stream, channel->input))
        channel->silent_ticks = 0;
    if (!channel->stream.closed &&
        (was_connecting || (what & EV_WRITE) || channel->stream.wants_write))
        flush(channel);

    channel->delivering = true;
    struct json_arena arena = {0};
    for (bool more = true; more;)
        more = deliver_one(channel, &arena);
    json_arena_clear(&arena);
    if (channel->stream.closed && !channel->freed)
        close_with(channel, channel->stream.closed);
    channel->delivering = false;
    if (channel->freed)
        channel_free(channel);
}

static void send_heartbeat(struct channel *channel)
{
    evbuffer_add(channel->output, (uint8_t[FRAME_HEADER]){0}, FRAME_HEADER);
    flush(channel);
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
        send_heartbeat(channel);
}

struct channel *channel_new(struct event_base *loop, int fd, struct tls *tls,
                            const struct channel_handler *handler, void *context)
{
    struct channel *channel = xcalloc(1, sizeof(*channel));
    channel->handler = handler;
    channel->context = context;
    stream_init(&channel->stream, fd, tls);
    channel->input = or_abort(evbuffer_new());
    channel->output = or_abort(evbuffer_new());
    channel->readable = or_abort(event_new(loop, fd, EV_READ | EV_PERSIST, on_socket, channel));
    channel->writable = or_abort(event_new(loop, fd, EV_WRITE, on_socket, channel));
    channel->flush = or_abort(evtimer_new(loop, on_flush, channel));
    event_add(channel->readable, NULL);
    /* A TLS client speaks first. */
    if (tls)
        event_add(channel->writable, NULL);
    channel->tick = or_abort(event_new(loop, -1, EV_PERSIST, on_tick, channel));
    if (handler->heartbeats)
        event_add(channel->tick, &(struct timeval){.tv_sec = 1});
    return channel;
}

static bool enqueue(struct channel *channel, const cJSON *message)
{
    if (channel->closed || channel->send_failure)
        return false;
    struct error error;
    size_t size;
    char *frame = frame_encode(message, &size, &error);
    if (!frame) {
        channel->send_failure = xstrdup(error.message);
        event_active(channel->tick, EV_TIMEOUT, 0);
        return false;
    }
    evbuffer_add(channel->output, frame, size);
    free(frame);
    return true;
}

void channel_forward(struct channel *channel, const cJSON *message)
{
    if (enqueue(channel, message))
        event_active(channel->flush, EV_TIMEOUT, 0);
}

void channel_send_within(struct channel *channel, cJSON *message, int64_t delay)
{
    struct timeval interval = clock_timeval(delay);
    if (enqueue(channel, message) && !evtimer_pending(channel->flush, NULL))
        evtimer_add(channel->flush, &interval);
    cJSON_Delete(message);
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
    event_free(channel->readable);
    event_free(channel->writable);
    event_free(channel->flush);
    evbuffer_free(channel->input);
    evbuffer_free(channel->output);
    stream_close(&channel->stream);
    free(channel->send_failure);
    free(channel);
}
