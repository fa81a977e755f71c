#include "lab/wire.h"

#include <endian.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <net/ethernet.h>
#include <string.h>

#include "base/units.h"
#include "lab/lab.h"

enum {
    HEADER = 4,
    LARGEST_FRAME = 72 * 1024
};
/* The switch is lossless until a guest stops reading. */
#define LONGEST_QUEUE (64 * MIB)

struct socket {
    struct wire *wire;
    struct bufferevent *stream;
};

struct wire {
    struct event_base *loop;
    struct socket sockets[LAB_MOST_GUESTS + 1]; /* by the guest's number */
    struct faults faults;
    uint8_t copy[LARGEST_FRAME];
};

static void deliver(struct wire *wire, int from, int to, const uint8_t *frame, size_t length)
{
    struct bufferevent *stream = wire->sockets[to].stream;
    if (!stream || to == from ||
        evbuffer_get_length(bufferevent_get_output(stream)) > LONGEST_QUEUE)
        return;
    memcpy(wire->copy, frame, length);
    if (!faults_apply(&wire->faults, from, to, wire->copy, length))
        return;
    uint32_t header = htobe32((uint32_t)length);
    bufferevent_write(stream, &header, HEADER);
    bufferevent_write(stream, wire->copy, length);
}

static void forward(struct wire *wire, int from, const uint8_t *frame, size_t length)
{
    static const uint8_t guest_prefix[] = {0x52, 0x54, 0x00, 0xfa, 0x00};
    if (length < ETHER_HDR_LEN || length > LARGEST_FRAME)
        return;
    int addressee = frame[sizeof(guest_prefix)];
    bool known = memcmp(frame, guest_prefix, sizeof(guest_prefix)) == 0;
    for (int to = 1; to <= LAB_MOST_GUESTS; to++)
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

struct wire *wire_new(struct event_base *loop)
{
    struct wire *wire = xcalloc(1, sizeof(*wire));
    wire->loop = loop;
    return wire;
}

void wire_plug(struct wire *wire, int guest, int fd)
{
    struct socket *socket = &wire->sockets[guest];
    evutil_make_socket_nonblocking(fd);
    socket->wire = wire;
    socket->stream = must(bufferevent_socket_new(wire->loop, fd, BEV_OPT_CLOSE_ON_FREE));
    bufferevent_setcb(socket->stream, on_readable, NULL, on_unplugged, socket);
    bufferevent_enable(socket->stream, EV_READ | EV_WRITE);
}

void wire_set_faults(struct wire *wire, const struct faults *faults)
{
    wire->faults = *faults;
}
