/* Ping-pong. Payloads are written and compared outside the round trip that the leader times: the
 * leader does both between round trips, and the other side after it has answered.
 *
 * A lossy link has one connection. There an answer has the number of its message, so that a late
 * one is timed from its own send. */
#include <sys/param.h>

#include "base/clock.h"
#include "rdma/memory.h"
#include "traffic/ledger.h"
#include "traffic/pace.h"
#include "traffic/timing.h"
#include "traffic/traffic.h"

/* One message in flight, and the one before it being compared. */
enum {
    RING = 2
};

struct rally {
    struct flow *flow;
    bool leads;
    bool paused;      /* while the sides look for a missing message */
    bool tight;       /* an answer could bring the next message before a receive is posted for it */
    int64_t unsent;   /* of a stock total, which any connection may use up */
    int64_t *sent_at; /* of each connection's unanswered message, or 0 */
    struct histogram round_trips;
    /* On a lossy link, by each message's place: when the leader sent it, or its number as it came
     * to the other side. */
    int64_t history[ARRIVALS_REMEMBERED];
};

static int64_t *history_of(struct rally *rally, int64_t place)
{
    return &rally->history[place % ARRIVALS_REMEMBERED];
}

static void fill_if_free(struct flow *flow, uint32_t connection)
{
    const struct outlet *outlet = &flow->outlets[connection];
    if (outlet->filled == outlet->sent && outlet->filled < flow->count &&
        outlet->filled - outlet->completed < RING)
        flow_fill(flow, connection);
}

static bool send_if_due(struct rally *rally, uint32_t connection, struct error *error)
{
    struct flow *flow = rally->flow;
    const struct outlet *outlet = &flow->outlets[connection];
    if (rally->leads ? rally->sent_at[connection] || rally->paused
                     : outlet->sent >= flow->lanes[connection].arrived)
        return true;
    if (flow->arrivals && !rally->leads)
        flow_renumber(flow, connection, *history_of(rally, outlet->sent));
    fill_if_free(flow, connection);
    if (outlet->filled == outlet->sent || rally->unsent == 0 ||
        outlet->sent - outlet->completed >= link_granted(flow->link)->send_depth)
        return true;
    rally->unsent--;
    if (rally->leads)
        *history_of(rally, outlet->sent) = rally->sent_at[connection] = clock_now();
    return flow_send(flow, connection, error);
}

static bool lead(struct rally *rally, const struct completion *completion, struct error *error)
{
    int64_t *sent_at = &rally->sent_at[completion->connection];
    if (completion->kind == COMPLETED_ARRIVAL) {
        int64_t since = rally->flow->arrivals ? *history_of(rally, completion->sequence) : *sent_at;
        if (completion->sequence >= rally->flow->outlets[completion->connection].sent)
            return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                           "an answer arrived to a message that was not sent");
        histogram_add(&rally->round_trips, clock_now() - since);
        if (since == *sent_at)
            *sent_at = 0;
        if (!flow_verify(rally->flow, completion, error) ||
            !flow_restock(rally->flow, completion, error))
            return false;
    }
    return send_if_due(rally, completion->connection, error);
}

static bool follow(struct rally *rally, const struct completion *completion, struct error *error)
{
    struct flow *flow = rally->flow;
    bool arrival = completion->kind == COMPLETED_ARRIVAL;
    if (arrival && flow->arrivals)
        *history_of(rally, flow->lanes->arrived - 1) = completion->sequence;
    if ((arrival && rally->tight && !flow_restock(flow, completion, error)) ||
        !send_if_due(rally, completion->connection, error) ||
        (arrival && !flow_verify(flow, completion, error)) ||
        (arrival && !rally->tight && !flow_restock(flow, completion, error)))
        return false;
    fill_if_free(flow, completion->connection);
    return true;
}

/* Until the last message, or until nothing has come for `timeout`. */
static bool play(void *context, int64_t timeout, struct error *error)
{
    struct rally *rally = context;
    struct flow *flow = rally->flow;
    const struct traffic_counts *counts = &flow->side->outcome->counts;
    int64_t all = flow->count * (flow->side->job->stock.total ? 1 : flow->layout.connections);
    while (counts->sent < all || counts->received < all) {
        struct completion completion;
        if (!flow_wait(flow, timeout, &completion, error))
            return false;
        if (completion.kind == COMPLETED_NOTHING)
            break;
        if (!(rally->leads ? lead : follow)(rally, &completion, error))
            return false;
    }
    return true;
}

static bool serve_all(struct rally *rally, struct error *error)
{
    rally->paused = false;
    for (uint32_t i = 0; i < rally->flow->layout.connections; i++) {
        rally->sent_at[i] = 0;
        if (!send_if_due(rally, i, error))
            return false;
    }
    return true;
}

/* A lost message stalls both sides. Once it is written off, the leader goes on with the next. */
static bool play_lossy(struct rally *rally, const struct shape *shape, struct error *error)
{
    struct ledger ledger = ledger_new(rally->flow->side, shape);
    while (!ledger.all_sent && !ledger.hopeless) {
        if (!serve_all(rally, error) || !play(rally, ledger_patience(&ledger), error))
            return false;
        rally->paused = true;
        if (!ledger_settle(&ledger, play, rally, error))
            return false;
    }
    return ledger_close(&ledger, play, rally, error);
}

static bool play_reliable(struct rally *rally, struct error *error)
{
    struct pace pace = {0};
    while (pace_extend(&pace, rally->flow->side, error)) {
        if (pace.over)
            return true;
        if (!rally->flow->side->job->stock.total)
            rally->flow->count = pace.goal;
        if (!serve_all(rally, error) || !play(rally, FULL_TIMEOUT, error))
            return false;
    }
    return false;
}

static bool play_all(struct rally *rally, const struct shape *shape, int measures,
                     struct error *error)
{
    struct flow *flow = rally->flow;
    for (uint32_t i = 0; i < flow->layout.connections; i++)
        fill_if_free(flow, i);
    if (!link_start(flow->link, error))
        return false;
    int64_t since = clock_now();
    if (link_is_numbered(flow->link) ? !play_lossy(rally, shape, error)
                                     : !play_reliable(rally, error))
        return false;

    /* The round trips of several connections overlap, so their sum is no time. */
    const struct histogram *trips = &rally->round_trips;
    if (rally->leads && (measures & MEASURES_BANDWIDTH))
        timing_report_bandwidth(flow->side, trips->count,
                                flow->layout.connections > 1 ? clock_now() - since : trips->sum);
    if (rally->leads && (measures & MEASURES_LATENCY))
        timing_report_latency(flow->side, trips);
    return side_barrier(flow->side, STEP_DONE, error) && flow_finish(flow, error);
}

static bool open_link(struct rig *rig, struct error *error)
{
    const struct link_layout *layout = link_layout(rig->link);
    int64_t depth = side_param(rig->side, PARAM_RX_DEPTH);
    if (!flow_is_ordered(link_granted(rig->link))) {
        size_t stride = link_slot_stride(rig->link, (size_t)side_param(rig->side, PARAM_SIZE));
        depth = MIN(depth, memory_budget() / (int64_t)stride - RING * layout->connections);
    }
    if (!link_open(rig->link, RING, (uint32_t)MAX(depth, layout->lanes_per_queue), error))
        return false;
    uint32_t granted = link_granted(rig->link)->receive_depth;
    return granted >= layout->lanes_per_queue ||
           FAIL_AS(error, CAUSE_UNSUPPORTED,
                   "the device's queue holds %u receives, too few for %u connections", granted,
                   layout->lanes_per_queue);
}

static bool run(struct rig *rig, int measures, struct error *error)
{
    struct flow *flow = &rig->flow;
    if (!open_link(rig, error) || !flow_open(flow, rig->side, rig->link, RING, error))
        return false;

    struct rally *rally = xcalloc(1, sizeof(*rally));
    rally->flow = flow;
    rally->unsent = rig->side->job->stock.total ? rig->side->job->stock.total : INT64_MAX;
    rally->leads = shape_leads(&rig->spec.shape, rig->side->job->side);
    rally->tight = link_granted(rig->link)->receive_depth <= flow->layout.lanes_per_queue;
    rally->sent_at = xcalloc(flow->layout.connections, sizeof(*rally->sent_at));
    bool ok = play_all(rally, &rig->spec.shape, measures, error);
    free(rally->sent_at);
    free(rally);
    return ok;
}

static bool run_untimed(struct rig *rig, struct error *error)
{
    return run(rig, 0, error);
}

static bool run_timed(struct rig *rig, struct error *error)
{
    return run(rig, MEASURES_BOTH, error);
}

static bool run_for_latency(struct rig *rig, struct error *error)
{
    return run(rig, MEASURES_LATENCY, error);
}

const struct traffic traffic_exchange = {run_untimed, .measures = 0};
const struct traffic traffic_pingpong = {run_timed, .measures = MEASURES_BOTH};
const struct traffic traffic_send_latency = {run_for_latency, .measures = MEASURES_LATENCY};
