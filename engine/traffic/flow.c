#include "traffic/flow.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "traffic/payload.h"

#define STOCK_LAST_LOOK (200 * MILLISECOND)

static uint32_t send_slot(const struct flow *flow, uint32_t connection, int64_t sequence)
{
    return connection * flow->ring + (uint32_t)(sequence % flow->ring);
}

static uint32_t receive_slot(const struct flow *flow, uint32_t queue, int64_t sequence)
{
    return flow->first_inbox_slot + queue * flow->inbox_slots +
           (uint32_t)(sequence % flow->inbox_slots);
}

/* The server's number for the connection that a lane comes from. */
static uint32_t origin(const struct flow *flow, uint32_t lane)
{
    return flow->layout.first_connection + lane % MAX(flow->layout.connections, 1);
}

static void spoil(struct flow *flow, uint32_t lane, int64_t sequence)
{
    struct message message = {flow->lanes[lane].stream, sequence, flow->size};
    pattern_spoil(&message, link_slot(flow->link, receive_slot(flow, lane, sequence)));
}

bool flow_is_ordered(const struct link_spec *granted)
{
    return !granted->shared_queue && !shape_is_lossy(&granted->shape);
}

/* Receives stay posted past the last message, so that one too many would be seen. */
static bool stock(struct flow *flow, uint32_t queue, struct error *error)
{
    struct inbox *inbox = &flow->inboxes[queue];
    for (uint32_t sequence = 0; flow->ordered && sequence < flow->ring; sequence++)
        spoil(flow, queue, sequence);
    for (; inbox->posted < link_granted(flow->link)->receive_depth; inbox->posted++)
        if (!link_receive(flow->link, queue, receive_slot(flow, queue, inbox->posted), error))
            return false;
    inbox->spare = receive_slot(flow, queue, inbox->posted);
    return watchdog_note_progress(&flow->side->watchdog, error);
}

bool flow_open(struct flow *flow, const struct side *side, struct link *link, uint32_t ring,
               struct error *error)
{
    const struct link_spec *granted = link_granted(link);
    const struct link_layout *layout = link_layout(link);
    uint32_t outlets = shape_sends(&granted->shape, side->job->side) ? layout->connections : 0;
    *flow = (struct flow){
        .side = side,
        .link = link,
        .layout = *layout,
        .outlets = outlets ? xcalloc(outlets, sizeof(*flow->outlets)) : NULL,
        .lanes = xcalloc(layout->lanes, sizeof(*flow->lanes)),
        .inboxes = xcalloc(layout->queues, sizeof(*flow->inboxes)),
        .ordered = flow_is_ordered(granted),
        .ring = ring,
        .inbox_slots = flow_is_ordered(granted) ? ring : granted->receive_depth + 1,
        .first_inbox_slot = outlets * ring,
        .count =
            side->job->stock.total ? side->job->stock.total : MAX(side_param(side, PARAM_COUNT), 0),
        .size = (size_t)side_param(side, PARAM_SIZE),
    };
    if (link_is_numbered(link))
        flow->arrivals = xcalloc(layout->lanes, sizeof(*flow->arrivals));
    for (uint32_t i = 0; i < outlets; i++)
        flow->outlets[i].stream = payload_outgoing(side, layout->first_connection + i);
    for (uint32_t i = 0; i < layout->lanes; i++)
        flow->lanes[i].stream = payload_incoming(side, origin(flow, i));

    size_t slots = flow->first_inbox_slot + (size_t)layout->queues * flow->inbox_slots;
    if (!link_map_slots(link, slots, flow->size, error))
        return false;
    for (uint32_t i = 0; i < layout->queues; i++)
        if (!stock(flow, i, error))
            return false;
    return true;
}

void flow_close(struct flow *flow)
{
    free(flow->outlets);
    free(flow->lanes);
    free(flow->arrivals);
    free(flow->inboxes);
    *flow = (struct flow){0};
}

void flow_fill(struct flow *flow, uint32_t connection)
{
    struct outlet *outlet = &flow->outlets[connection];
    struct message message = {outlet->stream, outlet->filled + outlet->skew, flow->size};
    payload_fill(flow->side, &message,
                 link_slot(flow->link, send_slot(flow, connection, outlet->filled++)));
}

void flow_renumber(struct flow *flow, uint32_t connection, int64_t number)
{
    struct outlet *outlet = &flow->outlets[connection];
    if (number != outlet->sent + outlet->skew)
        outlet->filled = outlet->sent;
    outlet->skew = number - outlet->sent;
}

bool flow_send(struct flow *flow, uint32_t connection, struct error *error)
{
    struct outlet *outlet = &flow->outlets[connection];
    struct request request = {.connection = connection,
                              .slot = send_slot(flow, connection, outlet->sent),
                              .length = (uint32_t)flow->size,
                              .sequence = outlet->sent + outlet->skew};
    outlet->sent++;
    flow->sending++;
    return link_post(flow->link, &request, error);
}

static void say_what_is_outstanding(const struct flow *flow, struct error *error)
{
    const char *what = "";
    uint32_t furthest_behind = 0;
    for (uint32_t i = 0; i < flow->layout.lanes; i++)
        if (flow->lanes[i].arrived < flow->lanes[furthest_behind].arrived)
            furthest_behind = i;
    int64_t done = flow->layout.lanes ? flow->lanes[furthest_behind].arrived : flow->count;
    for (uint32_t i = 0; flow->outlets && i < flow->layout.connections && !*what; i++) {
        if (flow->outlets[i].completed < flow->outlets[i].sent) {
            what = shape_is_lossy(&link_granted(flow->link)->shape) ? "the departure of "
                                                                    : "the acknowledgement of ";
            done = flow->outlets[i].completed;
            furthest_behind = i;
        }
    }
    if (done < flow->count)
        error_note_wait(error, "%smessage %" PRId64 " of %" PRId64 " on connection %u", what,
                        done + 1, flow->count, origin(flow, furthest_behind) + 1);
}

static bool place_arrival(struct flow *flow, struct completion *arrival, struct error *error)
{
    if (flow->arrivals)
        return arrivals_note(&flow->arrivals[arrival->connection], arrival->sequence, error);
    arrival->sequence = flow->lanes[arrival->connection].arrived;
    if (arrival->sequence >= flow->count)
        return FAIL_AS(error, side_mismatch_cause(flow->side), "the count is only %" PRId64,
                       flow->count);
    return !flow->ordered ||
           arrival->slot == receive_slot(flow, arrival->queue, arrival->sequence) ||
           FAIL_AS(error, CAUSE_DATA_CORRUPTION, "it completed out of order");
}

static bool count_arrival(struct flow *flow, struct completion *arrival, struct error *error)
{
    uint32_t connection = origin(flow, arrival->connection);
    if (!place_arrival(flow, arrival, error))
        return payload_blame(arrival->sequence, connection, error);
    flow->lanes[arrival->connection].arrived++;
    return payload_count(flow->side, &(struct message){0, arrival->sequence, flow->size},
                         connection, arrival->length, error);
}

bool flow_wait(struct flow *flow, int64_t timeout, struct completion *completion,
               struct error *error)
{
    for (;;) {
        if (!link_wait(flow->link, flow->sending ? FULL_TIMEOUT : timeout, completion, error)) {
            say_what_is_outstanding(flow, error);
            return false;
        }
        if (completion->kind != COMPLETED_ARRIVAL)
            break;
        if (completion->sequence != SEQUENCE_PROBE)
            return count_arrival(flow, completion, error);
        if (!flow_restock(flow, completion, error))
            return false;
    }
    if (completion->kind == COMPLETED_NOTHING)
        return true;
    if (flow->sending == 0)
        return FAIL(error, "the device completed a send that was never posted");
    flow->sending--;
    flow->outlets[completion->connection].completed++;
    flow->side->outcome->counts.sent++;
    return true;
}

bool flow_verify(struct flow *flow, const struct completion *arrival, struct error *error)
{
    struct message message = {flow->lanes[arrival->connection].stream, arrival->sequence,
                              flow->size};
    if (!payload_verify(flow->side, &message, origin(flow, arrival->connection),
                        link_slot(flow->link, arrival->slot), error))
        return false;
    if (flow->ordered)
        spoil(flow, arrival->connection, arrival->sequence + flow->ring);
    return true;
}

bool flow_restock(struct flow *flow, const struct completion *arrival, struct error *error)
{
    struct inbox *inbox = &flow->inboxes[arrival->queue];
    uint32_t slot =
        flow->ordered ? receive_slot(flow, arrival->queue, inbox->posted) : inbox->spare;
    inbox->posted++;
    inbox->spare = arrival->slot;
    return link_receive(flow->link, arrival->queue, slot, error);
}

bool flow_take(struct flow *flow, int64_t timeout, struct completion *completion,
               struct error *error)
{
    return flow_wait(flow, timeout, completion, error) &&
           (completion->kind != COMPLETED_ARRIVAL ||
            (flow_verify(flow, completion, error) && flow_restock(flow, completion, error)));
}

bool flow_collect(void *context, int64_t timeout, struct error *error)
{
    struct completion completion;
    do {
        if (!flow_take(context, timeout, &completion, error))
            return false;
    } while (completion.kind != COMPLETED_NOTHING);
    return true;
}

bool flow_finish(struct flow *flow, struct error *error)
{
    /* A stock program with a higher count sends on, and no meeting or disconnect would tell. */
    int64_t timeout =
        stock_has_side_channel(&flow->side->job->stock) ? STOCK_LAST_LOOK : NO_TIMEOUT;
    if (!flow_collect(flow, timeout, error))
        return false;
    if (link_finish(flow->link, error))
        return true;
    /* One that does not disconnect may have sent more meanwhile. */
    struct error late;
    if (!flow_collect(flow, NO_TIMEOUT, &late) && late.cause == CAUSE_PEER_MISMATCH)
        *error = late;
    return false;
}
