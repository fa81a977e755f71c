#include "traffic/notes.h"

#include <endian.h>
#include <string.h>

/* A side tells of each quarter of a window, in each direction, and of each stall: 14 at most can be
 * unread. */
enum {
    DEPTH = 24
};

/* Big-endian. */
struct wire_note {
    uint64_t completed_and_last, taken, check;
};

struct notes {
    /* The second link's own side: it has a port of its own, and its settings are not the case's. */
    struct worker_job job;
    struct outcome outcome;
    struct side side;

    const struct side *owner;
    struct link *link;
    int64_t unacknowledged;
    struct count {
        int64_t sent, acknowledged;
    } counts[];
};

static uint64_t check_of(const struct notes *notes, const struct wire_note *note)
{
    return note->completed_and_last ^ note->taken ^ htobe64(notes->job.seed);
}

static bool pass_symptom_on(const struct notes *notes)
{
    notes->owner->outcome->symptom = notes->outcome.symptom;
    return false;
}

static bool stock(struct notes *notes, uint32_t connections, struct error *error)
{
    const struct link_spec *granted = link_granted(notes->link);
    if (granted->send_depth < DEPTH || granted->receive_depth < DEPTH)
        return FAIL_AS(error, CAUSE_UNSUPPORTED,
                       "the device's queues are too short for %u connections", connections);
    if (!link_map_slots(notes->link, 2 * DEPTH * connections, sizeof(struct wire_note), error))
        return false;
    for (uint32_t slot = 0; slot < DEPTH * connections; slot++)
        if (!link_receive(notes->link, slot / DEPTH, DEPTH * connections + slot, error))
            return false;
    return true;
}

struct notes *notes_open(struct rig *rig, struct error *error)
{
    uint32_t connections = link_layout(rig->link)->connections;
    struct notes *notes = xcalloc(1, sizeof(*notes) + connections * sizeof(*notes->counts));
    notes->owner = rig->side;
    notes->job = *rig->side->job;
    notes->job.params.value[PARAM_PORT] = UNSET;
    notes->side =
        (struct side){&notes->job, rig->side->peers, rig->side->watchdog, &notes->outcome};
    /* The target of writes waits for nothing else, and a software driver may need its core. */
    const struct link_spec spec = {{rig->spec.shape.setup, .transport = TRANSPORT_RC},
                                   .events = true,
                                   .polls_first = !rig->spec.events,
                                   .both_start = true,
                                   .inline_size = sizeof(struct wire_note)};
    rig->second_link = notes->link = link_new(&notes->side, &spec);
    if (link_open(notes->link, DEPTH, DEPTH, error) && stock(notes, connections, error))
        return notes;
    pass_symptom_on(notes);
    return NULL;
}

bool notes_tell(struct notes *notes, uint32_t connection, const struct note *note, bool *sent,
                struct error *error)
{
    struct count *count = &notes->counts[connection];
    *sent = count->sent - count->acknowledged < DEPTH;
    if (!*sent)
        return true;
    struct wire_note wire = {htobe64((uint64_t)note->completed << 1 | note->last),
                             htobe64((uint64_t)note->taken), 0};
    wire.check = check_of(notes, &wire);
    uint32_t slot = connection * DEPTH + (uint32_t)(count->sent++ % DEPTH);
    memcpy(link_slot(notes->link, slot), &wire, sizeof(wire));
    notes->unacknowledged++;
    return link_post(notes->link,
                     &(struct request){OPERATION_SEND, connection, slot, .length = sizeof(wire)},
                     error);
}

void notes_follow_watch(struct notes *notes)
{
    notes->side.watchdog = notes->owner->watchdog;
}

bool notes_wait(struct notes *notes, int64_t timeout, struct completion *completion,
                struct note *note, struct error *error)
{
    notes_follow_watch(notes);
    if (!link_wait(notes->link, timeout, completion, error))
        return pass_symptom_on(notes);
    if (completion->kind == COMPLETED_REQUEST) {
        notes->counts[completion->connection].acknowledged++;
        notes->unacknowledged--;
    }
    if (completion->kind != COMPLETED_ARRIVAL)
        return true;
    struct wire_note wire;
    memcpy(&wire, link_slot(notes->link, completion->slot), sizeof(wire));
    if (completion->length != sizeof(wire) || wire.check != check_of(notes, &wire))
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "a control message is not the one that was sent");
    uint64_t first = be64toh(wire.completed_and_last);
    *note = (struct note){(int64_t)(first >> 1), (int64_t)be64toh(wire.taken), first & 1};
    return link_receive(notes->link, completion->queue, completion->slot, error);
}

bool notes_are_through(const struct notes *notes)
{
    return notes->unacknowledged == 0;
}
