#include "lab/wire.h"

#include <endian.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <net/ethernet.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/units.h"

enum {
    HEADER = 4,
    LARGEST_FRAME = 72 * 1024
};
/* The switch is lossless until a guest stops reading. */
#define LONGEST_QUEUE (64 * MIB)

struct socket {
    struct wire *wire;
    struct lab_port port;
    struct bufferevent *stream;
};

struct held_frame {
    TAILQ_ENTRY(held_frame) neighbours;
    int64_t due;
    int to;
    struct fate fate;
    size_t length;
    uint8_t bytes[];
};

struct wire {
    struct event_base *loop;
    struct lab_size size;
    struct socket sockets[LAB_MOST_GUESTS * LAB_MOST_RAILS]; /* by place_of() */
    struct wire_settings settings;
    TAILQ_HEAD(held_frames, held_frame) held; /* the one that is due first, first */
    size_t held_bytes;
    struct event *release;
    uint8_t copy[LARGEST_FRAME];
};

static int place_of(const struct wire *wire, struct lab_port port)
{
    return (port.guest - 1) * wire->size.rails + port.rail;
}

static void emit(struct wire *wire, int to, const uint8_t *frame, size_t length,
                 const struct fate *fate)
{
    struct bufferevent *stream = wire->sockets[to].stream;
    uint32_t header = htobe32((uint32_t)length);
    char comment[48] = "";
    if (fate->why)
        snprintf(comment, sizeof(comment), "%s by the fault %s",
                 fate->dropped ? "dropped" : "touched", fate->why);
    for (int copies = fate->doubled && !fate->dropped ? 2 : 1; copies > 0; copies--) {
        if (wire->settings.capture)
            capture_frame(wire->settings.capture, to, frame, length, fate->why ? comment : NULL);
        if (!fate->dropped && stream &&
            evbuffer_get_length(bufferevent_get_output(stream)) <= LONGEST_QUEUE) {
            bufferevent_write(stream, &header, HEADER);
            bufferevent_write(stream, frame, length);
        }
    }
}

static void set_timer(struct wire *wire)
{
    if (TAILQ_EMPTY(&wire->held))
        return;
    struct timeval wait = clock_timeval(MAX(TAILQ_FIRST(&wire->held)->due - clock_now(), 0));
    event_add(wire->release, &wait);
}

static void on_due(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct wire *wire = context;
    for (struct held_frame *first = TAILQ_FIRST(&wire->held), *next;
         first && first->due <= clock_now(); first = next) {
        next = TAILQ_NEXT(first, neighbours);
        TAILQ_REMOVE(&wire->held, first, neighbours);
        wire->held_bytes -= first->length;
        emit(wire, first->to, first->bytes, first->length, &first->fate);
        free(first);
    }
    set_timer(wire);
}

static void hold(struct wire *wire, int to, size_t length, const struct fate *fate)
{
    if (wire->held_bytes > LONGEST_QUEUE)
        return;
    struct held_frame *frame = xcalloc(1, sizeof(*frame) + length);
    *frame = (struct held_frame){
        .due = clock_now() + fate->delay, .to = to, .fate = *fate, .length = length};
    memcpy(frame->bytes, wire->copy, length);
    wire->held_bytes += length;

    struct held_frame *before = TAILQ_LAST(&wire->held, held_frames);
    while (before && before->due > frame->due)
        before = TAILQ_PREV(before, held_frames, neighbours);
    if (before)
        TAILQ_INSERT_AFTER(&wire->held, before, frame, neighbours);
    else
        TAILQ_INSERT_HEAD(&wire->held, frame, neighbours);
    set_timer(wire);
}

static void deliver(struct wire *wire, int from, int to, const uint8_t *frame, size_t length)
{
    if (!wire->sockets[to].stream || to == from)
        return;
    struct fate fate = {0};
    memcpy(wire->copy, frame, length);
    struct lab_port source = wire->sockets[from].port, destination = wire->sockets[to].port;
    faults_apply(&wire->settings.standing, source, destination, wire->copy, length, &fate);
    faults_apply(&wire->settings.of_run, source, destination, wire->copy, length, &fate);
    if (fate.delay && !fate.dropped)
        hold(wire, to, length, &fate);
    else
        emit(wire, to, wire->copy, length, &fate);
}

static void forward(struct wire *wire, int from, const uint8_t *frame, size_t length)
{
    static const uint8_t guest_prefix[] = {0x52, 0x54, 0x00, 0xfa};
    if (length < ETHER_HDR_LEN || length > LARGEST_FRAME)
        return;
    int addressee = place_of(wire, (struct lab_port){frame[5], frame[4]});
    bool known = memcmp(frame, guest_prefix, sizeof(guest_prefix)) == 0;
    for (int to = 0; to < wire->size.guests * wire->size.rails; to++)
        if (!known || to == addressee)
            deliver(wire, from, to, frame, length);
}

static void on_readable(struct bufferevent *stream, void *context)
{
    struct socket *socket = context;
    struct evbuffer *input = bufferevent_get_input(stream);
    for (uint32_t header; evbuffer_copyout(input, &header, HEADER) == HEADER;) {
        size_t length = be32toh(header);
        if (evbuffer_get_length(input) < HEADER + length)
            return;
        const uint8_t *bytes = evbuffer_pullup(input, (ssize_t)(HEADER + length));
        forward(socket->wire, (int)(socket - socket->wire->sockets), bytes + HEADER, length);
        evbuffer_drain(input, HEADER + length);
    }
}

static void on_unplugged(struct bufferevent *stream, short what, void *context)
{
    (void)what;
    ((struct socket *)context)->stream = NULL;
    bufferevent_free(stream);
}

struct wire *wire_new(struct event_base *loop, struct lab_size size)
{
    struct wire *wire = xcalloc(1, sizeof(*wire));
    wire->size = size;
    wire->loop = loop;
    wire->release = or_abort(evtimer_new(loop, on_due, wire));
    TAILQ_INIT(&wire->held);
    return wire;
}

void wire_plug(struct wire *wire, struct lab_port port, int fd)
{
    struct socket *socket = &wire->sockets[place_of(wire, port)];
    socket->port = port;
    evutil_make_socket_nonblocking(fd);
    socket->wire = wire;
    socket->stream = or_abort(bufferevent_socket_new(wire->loop, fd, BEV_OPT_CLOSE_ON_FREE));
    bufferevent_setcb(socket->stream, on_readable, NULL, on_unplugged, socket);
    bufferevent_enable(socket->stream, EV_READ | EV_WRITE);
}

struct wire_settings *wire_settings(struct wire *wire)
{
    return &wire->settings;
}
