#include "traffic/datagrams.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "rdma/sock_open.h"
#include "rdma/sock_rdma_switch.h"
#include "rdma/sock_transfer.h"
#include "traffic/payload.h"
#include "traffic/timing.h"

enum {
    NUMBER_SIZE = sizeof(uint32_t)
};
/* Set in the number of a control message. The other bits are a credit: one past the highest
 * datagram that has arrived. */
#define CONTROL_BIT (UINT32_C(1) << 31)

static void put_number(uint8_t *data, uint32_t number)
{
    number = htobe32(number);
    memcpy(data, &number, NUMBER_SIZE);
}

static void fill(struct datagram_loop *loop)
{
    if (loop->filled)
        return;
    payload_fill(loop->side, &loop->outgoing, loop->source);
    memcpy(loop->source, loop->header, loop->header_size);
    put_number(loop->source + loop->header_size, (uint32_t)loop->outgoing.sequence);
    loop->filled = true;
}

static bool send_next(struct datagram_loop *loop, struct error *error)
{
    fill(loop);
    if (loop->leads && (loop->echo || loop->outgoing.sequence == 0))
        loop->sent_at[loop->outgoing.sequence % ARRIVALS_REMEMBERED] = clock_now();
    if (!sock_send(&loop->sock, loop->source, loop->outgoing.size, error))
        return false;
    loop->filled = false;
    loop->outgoing.sequence++;
    loop->side->outcome->counts.sent++;
    return true;
}

static void write_credit(const struct datagram_loop *loop, int64_t credit,
                         uint8_t control[NUMBER_SIZE + CONTROL_SIZE])
{
    put_number(control, CONTROL_BIT | (uint32_t)credit);
    control_message_fill(loop->side, credit, control + NUMBER_SIZE);
}

static bool answer(struct datagram_loop *loop, struct error *error)
{
    int64_t next = loop->arrivals.next;
    if (loop->echo) {
        loop->filled &= loop->outgoing.sequence == loop->incoming.sequence;
        loop->outgoing.sequence = loop->incoming.sequence;
        return send_next(loop, error);
    }
    if (next < MIN(loop->cleared + (loop->window + 1) / 2, loop->count))
        return true;
    uint8_t control[NUMBER_SIZE + CONTROL_SIZE];
    loop->cleared = next;
    write_credit(loop, next, control);
    return sock_send(&loop->sock, control, sizeof(control), error);
}

static bool take_credit(struct datagram_loop *loop, int64_t credit, struct error *error)
{
    if (!control_message_verify(loop->side, credit, loop->sink + NUMBER_SIZE, error))
        return false;
    loop->cleared = MAX(loop->cleared, credit);
    if (credit == loop->count && !loop->done_at)
        loop->done_at = clock_now();
    return true;
}

static bool take_datagram(struct datagram_loop *loop, size_t length, struct error *error)
{
    uint32_t number;
    memcpy(&number, loop->sink + loop->header_size, NUMBER_SIZE);
    number = be32toh(number);
    if (loop->take_reply && loop->take_reply(loop, length))
        return true;
    if (!loop->take_reply && length == NUMBER_SIZE + CONTROL_SIZE && (number & CONTROL_BIT))
        return take_credit(loop, number & ~CONTROL_BIT, error);
    if (memcmp(loop->sink, loop->header, loop->header_size) != 0)
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "an echo's first bytes are not those that were sent");
    if (length < NUMBER_SIZE || number >= (loop->leads ? loop->outgoing.sequence : loop->count) ||
        (loop->leads && !loop->echo))
        return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                       "a datagram of %zu bytes arrived with the number %" PRIu32
                       ", which was not sent",
                       length, number);

    if (loop->leads) {
        histogram_add(&loop->round_trips,
                      clock_now() - loop->sent_at[number % ARRIVALS_REMEMBERED]);
        loop->cleared = MAX(loop->cleared, number + 1);
    }
    loop->incoming.sequence = number;
    if (!arrivals_note(&loop->arrivals, number, error))
        return payload_name_in_error(number, 0, error);
    if (!payload_count(loop->side, &loop->incoming, 0, length, error) ||
        (!loop->leads && !answer(loop, error)))
        return false;
    pattern_fill(&loop->incoming, loop->sink, 0, loop->header_size + NUMBER_SIZE);
    if (loop->echo)
        fill(loop);
    return payload_verify(loop->side, &loop->incoming, 0, loop->sink, error);
}

static bool may_send(const struct datagram_loop *loop)
{
    return loop->leads && !loop->paused &&
           loop->outgoing.sequence < MIN(loop->count, loop->cleared + loop->window);
}

bool datagram_loop_receive(struct datagram_loop *loop, int64_t timeout, bool *came,
                           struct error *error)
{
    size_t length;
    return sock_receive_datagram(&loop->sock, loop->sink, sizeof(loop->sink), timeout, &length,
                                 error) &&
           (!(*came = length != SOCK_NOTHING) || take_datagram(loop, length, error));
}

/* Runs until the last datagram, or until nothing has come for `timeout`. */
static bool exchange_datagrams(void *context, int64_t timeout, struct error *error)
{
    struct datagram_loop *loop = context;
    const struct traffic_counts *counts = &loop->side->outcome->counts;
    for (bool came = true; came;) {
        if (!loop->paused && (loop->leads ? loop->cleared : counts->received) == loop->count)
            break;
        if (!(may_send(loop) ? send_next(loop, error)
                             : datagram_loop_receive(loop, timeout, &came, error)))
            return false;
    }
    return true;
}

bool datagram_loop_run(struct datagram_loop *loop, struct loss_tracker *tracker,
                       struct error *error)
{
    while (!tracker->all_sent && !tracker->over_limit) {
        loop->paused = false;
        if (!exchange_datagrams(
                loop, loop->without_credits ? NO_TIMEOUT : loss_tracker_stall_wait(tracker), error))
            return false;
        loop->paused = true;
        if (!loss_tracker_reconcile(tracker, exchange_datagrams, loop, error))
            return false;
        if (loop->leads)
            loop->cleared = loop->outgoing.sequence;
    }
    /* If the last credit was lost, the time runs until the exchange of counts that showed the
     * datagrams to have arrived. */
    int64_t compared_at = clock_now(), received = tracker->received;
    if (!loss_tracker_close(tracker, exchange_datagrams, loop, error))
        return false;
    if (!loop->done_at)
        loop->done_at = tracker->received > received ? clock_now() : compared_at;
    return true;
}

bool datagram_loop_finish(struct datagram_loop *loop, const struct loss_tracker *tracker,
                          struct error *error)
{
    if (loop->leads && loop->echo) {
        timing_report_bandwidth(loop->side, loop->round_trips.count, loop->round_trips.sum);
        timing_report_latency(loop->side, &loop->round_trips);
    } else if (loop->leads) {
        timing_report_bandwidth(loop->side, tracker->received, loop->done_at - loop->sent_at[0]);
    }
    /* A duplicate of the last datagram would be here by now. */
    return exchange_datagrams(loop, NO_TIMEOUT, error);
}

bool datagram_loop_open(struct datagram_loop *loop, const struct traffic_context *context,
                        struct error *error)
{
    const struct side *side = context->side;
    size_t size = (size_t)side_param(side, PARAM_SIZE);
    loop->side = side;
    loop->leads = !side_is_server(side);
    loop->echo = !context->spec.shape.one_way;
    loop->count = side_param(side, PARAM_COUNT);
    loop->outgoing = (struct message){payload_outgoing(side, 0), 0, size};
    loop->incoming = (struct message){payload_incoming(side, 0), 0, size};
    if (!sock_open(&loop->sock, side, &context->spec.shape, context->qps, false, error))
        return false;
    loop->window = loop->echo ? 1 : loop->sock.capacity;
    return true;
}

static bool run_open_loop(struct datagram_loop *loop, const struct shape *shape,
                          struct error *error)
{
    uint8_t hello[NUMBER_SIZE + CONTROL_SIZE];
    write_credit(loop, 0, hello);
    fill(loop);
    if (!sock_switch_to_rdma(&loop->sock, hello, sizeof(hello), error) ||
        !side_agree_on_minimum(loop->side, "window", &loop->window, error))
        return false;
    struct loss_tracker tracker = loss_tracker_new(loop->side, shape);
    return datagram_loop_run(loop, &tracker, error) && datagram_loop_finish(loop, &tracker, error);
}

static bool run(struct traffic_context *context, struct error *error)
{
    struct datagram_loop *loop = xcalloc(1, sizeof(*loop));
    bool ok = datagram_loop_open(loop, context, error) &&
              run_open_loop(loop, &context->spec.shape, error);
    sock_abandon(&loop->sock);
    free(loop);
    return ok;
}

const struct traffic traffic_datagrams = {run, .measures = MEASURES_BOTH};
