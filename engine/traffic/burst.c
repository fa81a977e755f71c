/* Bursts. Every message in flight has a slot of its own, and a sender never outruns its receiver:
 * a burst that does not fit the queues or the memory goes in windows, and the sides meet before
 * each, once the receives for it are posted. */
#include <sys/param.h>

#include "rdma/memory.h"
#include "traffic/traffic.h"

enum {
    LARGEST_WINDOW = 1024
};
/* What an adapter may pin in its queues for one send and one receive, after rounding up. */
enum {
    QUEUE_BYTES = 1024
};

/* Both leave every connection at `end` messages. */
static bool send_window(struct flow *flow, int64_t end, struct error *error)
{
    int64_t outstanding = (end - flow->lanes[0].sent) * flow->connections;
    if (!side_barrier(flow->side, "ready", error))
        return false;
    for (uint32_t i = 0; i < flow->connections; i++) {
        while (flow->lanes[i].sent < end) {
            flow_fill(flow, i);
            if (!flow_send(flow, i, error) || !watch_beat(&flow->side->watch, error))
                return false;
        }
    }
    for (struct completion completion; outstanding > 0; outstanding--)
        if (!flow_wait(flow, &completion, error))
            return false;
    return true;
}

static bool receive_window(struct flow *flow, int64_t end, struct error *error)
{
    int64_t outstanding = (end - flow->lanes[0].posted) * flow->connections;
    for (uint32_t i = 0; i < flow->connections; i++)
        if (!flow_post_until(flow, i, end, error) || !watch_beat(&flow->side->watch, error))
            return false;
    if (!side_barrier(flow->side, "ready", error))
        return false;
    for (struct completion completion; outstanding > 0; outstanding--)
        if (!flow_wait(flow, &completion, error) ||
            !flow_verify(flow, completion.connection, error))
            return false;
    return true;
}

static bool burst(struct flow *flow, bool sending, struct error *error)
{
    for (int64_t end = 0; end < flow->count;) {
        end = MIN(end + flow->ring, flow->count);
        if (!(sending ? send_window : receive_window)(flow, end, error))
            return false;
    }
    return true;
}

static bool run(const struct side *side, struct link_spec spec, struct link *link,
                struct flow *flow, struct error *error)
{
    size_t stride = memory_stride((size_t)side_param(side, PARAM_SIZE));
    int64_t affordable = memory_budget() / (int64_t)((2 * stride + QUEUE_BYTES) * spec.connections);
    int64_t window = MIN(side_param(side, PARAM_COUNT), LARGEST_WINDOW);
    window = MIN(window, MAX(affordable, 1));

    spec.send_depth = spec.receive_depth = (uint32_t)window;
    spec.server_sends_first = true;
    if (!link_open(link, &spec, error))
        return false;
    const struct link_spec *granted = link_granted(link);
    window = MIN(granted->send_depth, granted->receive_depth);
    return side_agree_on_least(side, "window", &window, error) &&
           flow_open(flow, side, link, (uint32_t)MAX(window, 1), error) &&
           burst(flow, side_is_server(side), error) && burst(flow, !side_is_server(side), error);
}

const struct traffic traffic_burst = {run, .timed = false};
