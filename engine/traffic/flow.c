#include "traffic/flow.h"

#include <inttypes.h>

#include "traffic/pattern.h"

enum {
    SAMPLE_BYTES = 64
};

static uint32_t send_slot(const struct flow *flow, uint32_t connection, int64_t sequence)
{
    return 2 * connection * flow->ring + (uint32_t)(sequence % flow->ring);
}

static uint32_t receive_slot(const struct flow *flow, uint32_t connection, int64_t sequence)
{
    return send_slot(flow, connection, sequence) + flow->ring;
}

/* `verify` covers a message's first `head` bytes, and those from `tail` on. */
struct coverage {
    size_t head, tail;
};

static struct coverage coverage(const struct flow *flow)
{
    int64_t verify = side_param(flow->side, PARAM_VERIFY);
    if (verify == VERIFY_OFF)
        return (struct coverage){0, flow->size};
    if (verify == VERIFY_SAMPLE && flow->size / 2 > SAMPLE_BYTES)
        return (struct coverage){SAMPLE_BYTES, flow->size - SAMPLE_BYTES};
    return (struct coverage){flow->size, flow->size};
}

static void spoil(struct flow *flow, uint32_t connection, int64_t sequence)
{
    struct message message = {flow->lanes[connection].incoming, sequence, flow->size};
    pattern_spoil(&message, link_slot(flow->link, receive_slot(flow, connection, sequence)));
}

bool flow_open(struct flow *flow, const struct side *side, struct link *link, uint32_t ring,
               struct error *error)
{
    *flow = (struct flow){
        .side = side,
        .link = link,
        .connections = link_granted(link)->connections,
        .ring = ring,
        .count = side_param(side, PARAM_COUNT),
        .size = (size_t)side_param(side, PARAM_SIZE),
    };
    flow->lanes = xcalloc(flow->connections, sizeof(*flow->lanes));
    if (!link_map_slots(link, (size_t)2 * ring * flow->connections, flow->size, error))
        return false;
    int other = side_is_server(side) ? SIDE_CLIENT : SIDE_SERVER;
    for (uint32_t i = 0; i < flow->connections; i++) {
        flow->lanes[i].outgoing = pattern_stream(side->job->seed, side->job->side, i);
        flow->lanes[i].incoming = pattern_stream(side->job->seed, other, i);
        for (uint32_t sequence = 0; sequence < ring; sequence++)
            spoil(flow, i, sequence);
    }
    return watch_beat(&side->watch, error);
}

void flow_close(struct flow *flow)
{
    free(flow->lanes);
    flow->lanes = NULL;
}

bool flow_post_until(struct flow *flow, uint32_t connection, int64_t total, struct error *error)
{
    for (struct lane *lane = &flow->lanes[connection]; lane->posted < total; lane->posted++)
        if (!link_receive(flow->link, connection, receive_slot(flow, connection, lane->posted),
                          error))
            return false;
    return true;
}

void flow_fill(struct flow *flow, uint32_t connection)
{
    struct lane *lane = &flow->lanes[connection];
    struct message message = {lane->outgoing, lane->filled++, flow->size};
    uint8_t *data = link_slot(flow->link, send_slot(flow, connection, message.sequence));
    struct coverage covered = coverage(flow);
    pattern_fill(&message, data, 0, covered.head);
    pattern_fill(&message, data, covered.tail, flow->size);
}

bool flow_send(struct flow *flow, uint32_t connection, struct error *error)
{
    struct lane *lane = &flow->lanes[connection];
    return link_send(flow->link, connection, send_slot(flow, connection, lane->sent++), error);
}

static void say_what_is_outstanding(const struct flow *flow, struct error *error)
{
    for (int incoming = 0; incoming <= 1; incoming++) {
        for (uint32_t i = 0; i < flow->connections; i++) {
            const struct lane *lane = &flow->lanes[i];
            int64_t done = incoming ? lane->arrived : lane->completed;
            if (done >= (incoming ? lane->posted : lane->sent) || done >= flow->count)
                continue;
            error_append(error,
                         " while waiting for %smessage %" PRId64 " of %" PRId64 " on connection %u",
                         incoming ? "" : "the acknowledgement of ", done + 1, flow->count, i + 1);
            return;
        }
    }
}

static bool name_message(uint32_t connection, int64_t sequence, struct error *error)
{
    error_prepend(error, "message %" PRId64 " on connection %u: ", sequence + 1, connection + 1);
    return false;
}

static bool count_arrival(struct flow *flow, const struct completion *completion,
                          struct error *error)
{
    struct lane *lane = &flow->lanes[completion->connection];
    int64_t sequence = lane->arrived;
    if (sequence >= flow->count)
        error_set(error, CAUSE_DATA_CORRUPTION, "only %" PRId64 " were sent", flow->count);
    else if (completion->slot != receive_slot(flow, completion->connection, sequence))
        error_set(error, CAUSE_DATA_CORRUPTION, "it completed out of order");
    else if (completion->length != flow->size)
        error_set(error, CAUSE_DATA_CORRUPTION, "expected %zu bytes and got %u", flow->size,
                  completion->length);
    else {
        lane->arrived++;
        flow->side->outcome->tally.received++;
        flow->side->outcome->tally.bytes_received += completion->length;
        return true;
    }
    return name_message(completion->connection, sequence, error);
}

bool flow_wait(struct flow *flow, struct completion *completion, struct error *error)
{
    if (!link_wait(flow->link, completion, error)) {
        say_what_is_outstanding(flow, error);
        return false;
    }
    if (completion->connection >= flow->connections)
        return FAIL(error, "the device completed a request that was never posted");
    if (completion->arrival)
        return count_arrival(flow, completion, error);
    flow->lanes[completion->connection].completed++;
    flow->side->outcome->tally.sent++;
    return true;
}

bool flow_verify(struct flow *flow, uint32_t connection, struct error *error)
{
    struct lane *lane = &flow->lanes[connection];
    struct message message = {lane->incoming, lane->verified++, flow->size};
    const uint8_t *data = link_slot(flow->link, receive_slot(flow, connection, message.sequence));
    struct coverage covered = coverage(flow);
    if (!pattern_check(&message, data, 0, covered.head, error) ||
        !pattern_check(&message, data, covered.tail, flow->size, error))
        return name_message(connection, message.sequence, error);
    flow->side->outcome->tally.bytes_verified +=
        (int64_t)(covered.head + flow->size - covered.tail);
    spoil(flow, connection, message.sequence + flow->ring);
    return true;
}
