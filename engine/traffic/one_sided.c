/* One-sided pings. For each, the client advertises its source and the server reads it; then the
 * client advertises its sink and the server writes there. The server says when it has done each, so
 * nothing is compared before it has landed.
 *
 * With the stock program, the same text goes both ways, and only the client knows size and count.
 */
#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "traffic/payload.h"
#include "traffic/ping_text.h"
#include "traffic/traffic.h"

enum {
    SLOT_NOTE_IN,
    SLOT_NOTE_OUT,
    SLOT_SOURCE,
    SLOT_SINK,
    SLOTS
};

/* Big-endian on the wire. */
struct advertisement {
    uint64_t address;
    uint32_t key, size;
};
_Static_assert(sizeof(struct advertisement) == SIGNAL_SIZE, "both kinds of note have one size");

struct pinger {
    const struct side *side;
    struct link *link;
    /* The client's, by slot. The server has them from the meeting too, so it can tell a corrupted
     * advertisement from a fault in its own read or write. */
    struct remote_slot buffers[SLOTS];
    struct message outgoing, incoming;
    int64_t requests, notes; /* outstanding; arrived and not yet read */
};

static struct advertisement advertisement_of(const struct pinger *pinger, uint32_t slot)
{
    return (struct advertisement){htobe64(pinger->buffers[slot].address),
                                  htobe32(pinger->buffers[slot].key),
                                  htobe32((uint32_t)pinger->outgoing.size)};
}

/* Until every request has completed, and with `note`, until one has arrived. */
static bool await(struct pinger *pinger, bool note, const char *what, struct error *error)
{
    while (pinger->requests > 0 || (note && pinger->notes == 0)) {
        struct completion completion;
        if (!link_wait(pinger->link, FULL_TIMEOUT, &completion, error)) {
            error_note_wait(error, "%s of ping %" PRId64, what, pinger->outgoing.sequence + 1);
            return false;
        }
        if (completion.kind == COMPLETED_REQUEST)
            pinger->requests--;
        else if (pinger->notes++ > 0 || completion.length != SIGNAL_SIZE)
            return FAIL_AS(error, side_mismatch_cause(pinger->side),
                           "a control message of %u bytes arrived that was not sent",
                           completion.length);
    }
    pinger->notes -= note;
    return true;
}

/* Sends what is in SLOT_NOTE_OUT, once there is a receive for the reply. */
static bool send_note(struct pinger *pinger, struct error *error)
{
    pinger->requests++;
    return link_receive(pinger->link, 0, SLOT_NOTE_IN, error) &&
           link_post(pinger->link, &(struct request){.slot = SLOT_NOTE_OUT, .length = SIGNAL_SIZE},
                     error);
}

static int64_t note_number(const struct pinger *pinger, uint32_t slot)
{
    return 2 * pinger->outgoing.sequence + (slot == SLOT_SINK);
}

static void fill(struct pinger *pinger)
{
    uint8_t *source = link_slot(pinger->link, SLOT_SOURCE),
            *sink = link_slot(pinger->link, SLOT_SINK);
    if (side_faces_stock(pinger->side)) {
        ping_text_fill(pinger->outgoing.sequence, source, pinger->outgoing.size);
        memset(sink, UINT8_MAX, pinger->incoming.size);
    } else {
        payload_fill(pinger->side, &pinger->outgoing, source);
        pattern_spoil(&pinger->incoming, sink);
    }
}

static bool check_text(const struct pinger *pinger, struct error *error)
{
    return ping_text_check(link_slot(pinger->link, SLOT_SOURCE), link_slot(pinger->link, SLOT_SINK),
                           pinger->incoming.size, error) ||
           payload_blame(pinger->incoming.sequence, 0, error);
}

static bool take_sink(struct pinger *pinger, struct error *error)
{
    const struct message *message = &pinger->incoming;
    const uint8_t *sink = link_slot(pinger->link, SLOT_SINK);
    if (!payload_count(pinger->side, message, 0, message->size, error))
        return false;
    if (!side_faces_stock(pinger->side))
        return payload_verify(pinger->side, message, 0, sink, error);
    bool same = check_text(pinger, error);
    pinger->side->outcome->counts.bytes_verified += same ? (int64_t)message->size : 0;
    return same;
}

static bool advertise(struct pinger *pinger, uint32_t slot, struct error *error)
{
    struct advertisement advertisement = advertisement_of(pinger, slot);
    memcpy(link_slot(pinger->link, SLOT_NOTE_OUT), &advertisement, sizeof(advertisement));
    return send_note(pinger, error) &&
           await(pinger, true, slot == SLOT_SOURCE ? "the server's read" : "the server's write",
                 error) &&
           (side_faces_stock(pinger->side) ||
            signal_verify(pinger->side, note_number(pinger, slot),
                          link_slot(pinger->link, SLOT_NOTE_IN), error));
}

static bool ping(struct pinger *pinger, struct error *error)
{
    fill(pinger);
    return advertise(pinger, SLOT_SOURCE, error) && advertise(pinger, SLOT_SINK, error) &&
           take_sink(pinger, error);
}

/* A stock client's first two are taken on trust. */
static bool learn(struct pinger *pinger, uint32_t slot, struct error *error)
{
    struct advertisement told;
    memcpy(&told, link_slot(pinger->link, SLOT_NOTE_IN), sizeof(told));
    pinger->buffers[slot] = (struct remote_slot){be64toh(told.address), be32toh(told.key)};
    if (slot == SLOT_SINK)
        return true;
    size_t size = be32toh(told.size), largest = pinger->outgoing.size;
    pinger->outgoing.size = pinger->incoming.size = size;
    return (size >= RPING_MIN_SIZE && size <= largest) ||
           FAIL_AS(error, CAUSE_PEER_MISMATCH,
                   "the client's pings have %zu bytes, and this side takes %d to %zu", size,
                   RPING_MIN_SIZE, largest);
}

/* A stock client compares what was written only with -V, and never says what it found. */
static bool read_back(struct pinger *pinger, struct request write, struct error *error)
{
    struct request read = write;
    read.operation = OPERATION_READ;
    read.slot = SLOT_SINK;
    memset(link_slot(pinger->link, SLOT_SINK), UINT8_MAX, read.length);
    pinger->requests++;
    if (!link_post(pinger->link, &read, error) || !await(pinger, false, "the second read", error))
        return false;
    if (check_text(pinger, error))
        return true;
    error_prepend(error, "written to the client and read back: ");
    return false;
}

/* Reads the client's source into the sink, or writes the source to the client's sink. */
static bool act_on(struct pinger *pinger, uint32_t slot, struct error *error)
{
    bool reads = slot == SLOT_SOURCE;
    if (side_faces_stock(pinger->side) && pinger->outgoing.sequence == 0 &&
        !learn(pinger, slot, error))
        return false;
    struct advertisement expected = advertisement_of(pinger, slot);
    if (memcmp(link_slot(pinger->link, SLOT_NOTE_IN), &expected, sizeof(expected)) != 0)
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "an advertisement of ping %" PRId64 " is not the one that the client sent",
                       pinger->outgoing.sequence + 1);
    if (reads)
        fill(pinger);

    struct request request = {.operation = reads ? OPERATION_READ : OPERATION_WRITE,
                              .slot = reads ? SLOT_SINK : SLOT_SOURCE,
                              .length = (uint32_t)pinger->outgoing.size,
                              .remote = pinger->buffers[slot]};
    pinger->requests++;
    if (!link_post(pinger->link, &request, error) ||
        !await(pinger, false, reads ? "the read" : "the write", error) ||
        (reads && !take_sink(pinger, error)) ||
        (!reads && side_faces_stock(pinger->side) && !read_back(pinger, request, error)))
        return false;
    signal_fill(pinger->side, note_number(pinger, slot), link_slot(pinger->link, SLOT_NOTE_OUT));
    return send_note(pinger, error) && await(pinger, false, "an acknowledgement", error);
}

/* Without a count of its own, it is `over` when a stock client hangs up between two pings. */
static bool answer(struct pinger *pinger, bool *over, struct error *error)
{
    if (!await(pinger, true, "an advertisement", error))
        return *over = error->cause == CAUSE_PEER_LOST && pinger->outgoing.sequence > 0 &&
                       !pinger->side->job->stock.total;
    return act_on(pinger, SLOT_SOURCE, error) && await(pinger, true, "an advertisement", error) &&
           act_on(pinger, SLOT_SINK, error);
}

static bool meet(struct pinger *pinger, struct error *error)
{
    bool server = side_is_server(pinger->side);
    if (server && !link_receive(pinger->link, 0, SLOT_NOTE_IN, error))
        return false;
    struct remote_slot clients = link_share_slot(pinger->link, 0), theirs = {0};
    if (!(side_faces_stock(pinger->side)
              ? link_start(pinger->link, error)
              : link_trade_slot(pinger->link, STEP_START, 0, &theirs, error)))
        return false;
    for (uint32_t slot = 0; slot < SLOTS; slot++)
        pinger->buffers[slot] = link_remote_slot(pinger->link, server ? theirs : clients, slot);
    return true;
}

static bool finish(struct pinger *pinger, struct error *error)
{
    struct completion extra;
    /* A stock client either hangs up or goes on. */
    int64_t timeout = pinger->side->job->stock.total ? pinger->side->watchdog.timeout : NO_TIMEOUT;
    if (!side_barrier(pinger->side, STEP_DONE, error) ||
        !link_wait(pinger->link, pinger->notes ? NO_TIMEOUT : timeout, &extra, error))
        return false;
    if (extra.kind != COMPLETED_NOTHING || pinger->notes > 0)
        return FAIL_AS(error, side_mismatch_cause(pinger->side),
                       "a message arrived after the last ping");
    return link_finish(pinger->link, error);
}

static bool run(struct rig *rig, struct error *error)
{
    const struct side *side = rig->side;
    size_t size = (size_t)side_param(side, PARAM_SIZE);
    struct pinger pinger = {.side = side,
                            .link = rig->link,
                            .outgoing = {payload_outgoing(side, 0), 0, size},
                            .incoming = {payload_incoming(side, 0), 0, size}};
    if (!link_open(rig->link, 1, 1, error) ||
        !link_map_slots(rig->link, SLOTS, MAX(size, SIGNAL_SIZE), error) || !meet(&pinger, error))
        return false;
    bool server = side_is_server(side), over = false;
    int64_t count = server && side_faces_stock(side) && !side->job->stock.total
                        ? INT64_MAX
                        : side_param(side, PARAM_COUNT);
    for (int64_t sequence = 0; sequence < count && !over; sequence++) {
        pinger.outgoing.sequence = pinger.incoming.sequence = sequence;
        if (!(server ? answer(&pinger, &over, error) : ping(&pinger, error)))
            return false;
        side->outcome->counts.sent += !over;
    }
    return finish(&pinger, error);
}

const struct traffic traffic_one_sided = {run, .measures = 0};
