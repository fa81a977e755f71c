/* One-sided pings. For each, the client advertises its source and the server reads it; then the
 * client advertises its sink and the server writes there. The server says when it has done each, so
 * nothing is compared before it has landed. */
#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "traffic/payload.h"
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
        if (!link_wait(pinger->link, FULL_PATIENCE, &completion, error)) {
            error_append(error, " while waiting for %s of ping %" PRId64, what,
                         pinger->outgoing.sequence + 1);
            return false;
        }
        if (completion.kind == COMPLETED_REQUEST)
            pinger->requests--;
        else if (pinger->notes++ > 0 || completion.length != SIGNAL_SIZE)
            return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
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

static bool take_sink(struct pinger *pinger, struct error *error)
{
    return payload_count(pinger->side, &pinger->incoming, 0, pinger->incoming.size, error) &&
           payload_verify(pinger->side, &pinger->incoming, 0, link_slot(pinger->link, SLOT_SINK),
                          error);
}

static bool advertise(struct pinger *pinger, uint32_t slot, struct error *error)
{
    struct advertisement advertisement = advertisement_of(pinger, slot);
    memcpy(link_slot(pinger->link, SLOT_NOTE_OUT), &advertisement, sizeof(advertisement));
    return send_note(pinger, error) &&
           await(pinger, true, slot == SLOT_SOURCE ? "the server's read" : "the server's write",
                 error) &&
           signal_verify(pinger->side, note_number(pinger, slot),
                         link_slot(pinger->link, SLOT_NOTE_IN), error);
}

static bool ping(struct pinger *pinger, struct error *error)
{
    return advertise(pinger, SLOT_SOURCE, error) && advertise(pinger, SLOT_SINK, error) &&
           take_sink(pinger, error);
}

/* Reads the client's source into the sink, or writes the source to the client's sink. */
static bool act_on(struct pinger *pinger, uint32_t slot, struct error *error)
{
    bool reads = slot == SLOT_SOURCE;
    struct advertisement expected = advertisement_of(pinger, slot);
    if (!await(pinger, true, "an advertisement", error))
        return false;
    if (memcmp(link_slot(pinger->link, SLOT_NOTE_IN), &expected, sizeof(expected)) != 0)
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "an advertisement of ping %" PRId64 " is not the one that the client sent",
                       pinger->outgoing.sequence + 1);

    struct request request = {.operation = reads ? OPERATION_READ : OPERATION_WRITE,
                              .slot = reads ? SLOT_SINK : SLOT_SOURCE,
                              .length = (uint32_t)pinger->outgoing.size,
                              .remote = pinger->buffers[slot]};
    pinger->requests++;
    if (!link_post(pinger->link, &request, error) ||
        !await(pinger, false, reads ? "the read" : "the write", error) ||
        (reads && !take_sink(pinger, error)))
        return false;
    signal_fill(pinger->side, note_number(pinger, slot), link_slot(pinger->link, SLOT_NOTE_OUT));
    return send_note(pinger, error) && await(pinger, false, "an acknowledgement", error);
}

static bool answer(struct pinger *pinger, struct error *error)
{
    return act_on(pinger, SLOT_SOURCE, error) && act_on(pinger, SLOT_SINK, error);
}

static bool meet(struct pinger *pinger, struct error *error)
{
    bool server = side_is_server(pinger->side);
    if (server && !link_receive(pinger->link, 0, SLOT_NOTE_IN, error))
        return false;
    struct remote_slot clients = link_share_slot(pinger->link, 0), theirs;
    if (!link_trade_slot(pinger->link, STEP_START, 0, &theirs, error))
        return false;
    for (uint32_t slot = 0; slot < SLOTS; slot++)
        pinger->buffers[slot] = link_remote_slot(pinger->link, server ? theirs : clients, slot);
    return true;
}

static bool finish(struct pinger *pinger, struct error *error)
{
    struct completion extra;
    if (!side_barrier(pinger->side, "done", error) ||
        !link_wait(pinger->link, NO_PATIENCE, &extra, error))
        return false;
    if (extra.kind != COMPLETED_NOTHING || pinger->notes > 0)
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "a message arrived after the last one that was sent");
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
    for (int64_t sequence = 0; sequence < side_param(side, PARAM_COUNT); sequence++) {
        pinger.outgoing.sequence = pinger.incoming.sequence = sequence;
        payload_fill(side, &pinger.outgoing, link_slot(rig->link, SLOT_SOURCE));
        pattern_spoil(&pinger.incoming, link_slot(rig->link, SLOT_SINK));
        if (!(side_is_server(side) ? answer : ping)(&pinger, error))
            return false;
        side->outcome->tally.sent++;
    }
    return finish(&pinger, error);
}

const struct traffic traffic_one_sided = {run, .measures = 0};
