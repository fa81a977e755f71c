/* Bursts. Every message in flight has a slot of its own, and a sender never outruns its receivers:
 * a burst that does not fit the queues or the memory goes in windows, and the sides meet between
 * them. */
#include <sys/param.h>

#include "rdma/memory.h"
#include "traffic/group.h"
#include "traffic/ledger.h"
#include "traffic/traffic.h"

enum {
    LARGEST_WINDOW = 1024,
    /* What an adapter may pin in its queues for one send or receive, after rounding up. */
    QUEUE_BYTES = 512
};

static bool send_window(struct flow *flow, int64_t window, struct error *error)
{
    for (uint32_t i = 0; i < flow->layout.connections; i++) {
        for (int64_t sent = 0; sent < window; sent++) {
            flow_fill(flow, i);
            if (!flow_send(flow, i, error) || !watchdog_note_progress(&flow->side->watchdog, error))
                return false;
        }
    }
    for (struct completion completion; flow->sending > 0;)
        if (!flow_take(flow, FULL_TIMEOUT, &completion, error))
            return false;
    return true;
}

static bool receive_window(struct flow *flow, int64_t done, int64_t window, int64_t timeout,
                           struct error *error)
{
    struct completion completion = {.kind = COMPLETED_ARRIVAL};
    const struct traffic_counts *counts = &flow->side->outcome->counts;
    /* A stock program's first answers may have come while our sends were completing. */
    int64_t before = flow->arrivals ? counts->received : done * flow->layout.lanes;
    while (counts->received < before + window * flow->layout.lanes &&
           completion.kind != COMPLETED_NOTHING)
        if (!flow_take(flow, timeout, &completion, error))
            return false;
    return true;
}

static bool burst(struct flow *flow, struct ledger *ledger, bool sending, struct error *error)
{
    bool lossy = shape_is_lossy(ledger->shape);
    int64_t timeout = lossy ? ledger_patience(ledger) : FULL_TIMEOUT;
    for (int64_t done = 0; done < flow->count && !ledger->hopeless; done += flow->ring) {
        int64_t window = MIN(flow->ring, flow->count - done);
        if (!(sending ? send_window(flow, window, error)
                      : receive_window(flow, done, window, timeout, error)))
            return false;
        if (!(lossy ? ledger_settle(ledger, flow_collect, flow, error)
                    : side_barrier(flow->side, "window done", error)))
            return false;
    }
    return ledger_close(ledger, flow_collect, flow, error);
}

/* Opens the link, and agrees on how many messages of a connection may be in flight. */
static bool open_link(struct rig *rig, int64_t *window, struct error *error)
{
    const struct link_layout *layout = link_layout(rig->link);
    /* A late probe of a group takes a receive too. */
    int64_t reserve = rig->spec.shape.setup == SETUP_MULTICAST;
    size_t stride = link_slot_stride(rig->link, (size_t)side_param(rig->side, PARAM_SIZE));
    int64_t affordable =
        memory_budget() / (int64_t)((stride + QUEUE_BYTES) * (layout->connections + layout->lanes));
    /* A stock program knows no windows, so all the receives that may be are posted. */
    *window = MIN(side_param(rig->side, PARAM_COUNT),
                  side_faces_stock(rig->side) ? INT32_MAX : LARGEST_WINDOW);
    *window = MIN(*window, MAX(affordable - reserve, 1));

    int64_t receives = layout->lanes ? (*window + reserve) * layout->lanes_per_queue : 1;
    if (!link_open(rig->link, (uint32_t)*window, (uint32_t)receives, error))
        return false;
    const struct link_spec *granted = link_granted(rig->link);
    *window = granted->send_depth;
    if (layout->lanes)
        *window = MIN(*window, granted->receive_depth / layout->lanes_per_queue - reserve);
    if (*window < 1)
        return FAIL_AS(error, CAUSE_UNSUPPORTED,
                       "the device's queue holds %u receives, too few for %u connections",
                       granted->receive_depth, layout->lanes_per_queue);
    return side_agree_on_least(rig->side, "window", window, error);
}

static bool run(struct rig *rig, struct error *error)
{
    const struct shape *shape = &rig->spec.shape;
    struct flow *flow = &rig->flow;
    int64_t window;
    if (!open_link(rig, &window, error) ||
        !flow_open(flow, rig->side, rig->link, (uint32_t)MAX(window, 1), error) ||
        !link_start(rig->link, error) ||
        (shape->setup == SETUP_MULTICAST && !group_await(flow, error)))
        return false;

    struct ledger ledger = ledger_new(rig->side, shape);
    bool leads = shape_leads(shape, rig->side->job->side);
    return burst(flow, &ledger, leads, error) &&
           (shape->one_way || burst(flow, &ledger, !leads, error)) && flow_finish(flow, error);
}

const struct traffic traffic_burst = {run, .measures = 0};
