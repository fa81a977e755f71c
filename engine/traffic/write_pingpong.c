/* Ping-pong by writes. A side knows that a message has come when its last byte changes. Payloads
 * are written and compared outside the round trip, as in pingpong.c. */
#include <inttypes.h>

#include "base/clock.h"
#include "traffic/pace.h"
#include "traffic/payload.h"
#include "traffic/timing.h"
#include "traffic/traffic.h"

/* The first slots are sent from, and the next written to: one of each is in flight, and one is
 * being filled or compared. */
enum {
    RING = 2
};

struct volley {
    const struct side *side;
    struct link *link;
    struct remote_slot theirs;
    struct message outgoing, incoming; /* the next of each */
    uint8_t before[RING];              /* the last byte of each slot that is waited on */
    struct histogram round_trips;
};

static uint8_t *landing(const struct volley *volley, int64_t sequence)
{
    return link_slot(volley->link, RING + (uint32_t)(sequence % RING));
}

/* Gives the last byte any value but the one that this message will. */
static void expect(struct volley *volley, int64_t sequence)
{
    struct message message = {volley->incoming.stream, sequence, volley->incoming.size};
    uint8_t *data = landing(volley, sequence), *last = data + message.size - 1;
    pattern_fill(&message, data, message.size - 1, message.size);
    volley->before[sequence % RING] = *last = (uint8_t) ~*last;
}

static bool await(struct volley *volley, bool arrival, struct error *error)
{
    int64_t sequence = volley->incoming.sequence;
    struct completion completion = {.kind = COMPLETED_REQUEST};
    bool ok = true;
    while (ok && (arrival ? completion.kind != COMPLETED_NOTHING
                          : volley->side->outcome->counts.sent < volley->outgoing.sequence)) {
        ok = arrival ? link_wait_for_write(volley->link,
                                           landing(volley, sequence) + volley->incoming.size - 1,
                                           volley->before[sequence % RING], &completion, error)
                     : link_wait(volley->link, FULL_TIMEOUT, &completion, error);
        volley->side->outcome->counts.sent += ok && completion.kind == COMPLETED_REQUEST;
    }
    if (!ok)
        error_note_wait(error, "%smessage %" PRId64, arrival ? "" : "the acknowledgement of ",
                        arrival ? sequence + 1 : volley->outgoing.sequence);
    return ok;
}

static void fill(const struct volley *volley)
{
    const struct message *message = &volley->outgoing;
    uint8_t *data = link_slot(volley->link, (uint32_t)(message->sequence % RING));
    payload_fill(volley->side, message, data);
    pattern_fill(message, data, message->size - 1, message->size);
}

static bool post(struct volley *volley, struct error *error)
{
    uint32_t slot = (uint32_t)(volley->outgoing.sequence++ % RING);
    return link_post(
        volley->link,
        &(struct request){OPERATION_WRITE, 0, slot, (uint32_t)volley->outgoing.size,
                          .remote = link_remote_slot(volley->link, volley->theirs, slot)},
        error);
}

/* Compares what came, and gets ready for the next round trip. */
static bool tidy(struct volley *volley, struct error *error)
{
    struct message *message = &volley->incoming;
    if (!payload_count(volley->side, message, 0, message->size, error) ||
        !payload_verify_written(volley->side, message, 0, landing(volley, message->sequence),
                                error))
        return false;
    expect(volley, message->sequence++ + RING);
    fill(volley);
    return await(volley, false, error);
}

static bool round_trip(struct volley *volley, struct error *error)
{
    if (side_is_server(volley->side))
        return await(volley, true, error) && post(volley, error) && tidy(volley, error);
    int64_t since = clock_now();
    if (!post(volley, error) || !await(volley, true, error))
        return false;
    histogram_add(&volley->round_trips, clock_now() - since);
    return tidy(volley, error);
}

static bool play(struct volley *volley, struct error *error)
{
    if (!link_open(volley->link, 1, 1, error) ||
        !link_map_slots(volley->link, 2 * RING, volley->outgoing.size, error))
        return false;
    for (int64_t sequence = 0; sequence < RING; sequence++)
        expect(volley, sequence);
    fill(volley);
    if (!link_trade_slot(volley->link, STEP_START, RING, &volley->theirs, error))
        return false;
    for (struct pace pace = {0}; !pace.over;)
        if (!(volley->incoming.sequence < pace.goal ? round_trip(volley, error)
                                                    : pace_extend(&pace, volley->side, error)))
            return false;
    timing_report_latency(volley->side, &volley->round_trips);
    return link_finish(volley->link, error);
}

static bool run(struct rig *rig, struct error *error)
{
    size_t size = (size_t)side_param(rig->side, PARAM_SIZE);
    struct volley *volley = xcalloc(1, sizeof(*volley));
    volley->side = rig->side;
    volley->link = rig->link;
    volley->outgoing = (struct message){payload_outgoing(rig->side, 0), 0, size};
    volley->incoming = (struct message){payload_incoming(rig->side, 0), 0, size};
    bool ok = play(volley, error);
    free(volley);
    return ok;
}

const struct traffic traffic_write_latency = {run, .measures = MEASURES_LATENCY};
