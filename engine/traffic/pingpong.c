/* Ping-pong. Payloads are written and compared outside the round trip that the client times: the
 * client does both between round trips, and the server after it has answered. */
#include <sys/param.h>

#include "base/clock.h"
#include "base/histogram.h"
#include "traffic/traffic.h"

/* One message in flight, and the one before it being compared. However many receives are posted,
 * no more than these two slots are ever in use. */
enum {
    RING = 2
};

struct rally {
    struct flow *flow;
    bool leads; /* sends first, and times */
    int64_t depth;
    int64_t *sent_at; /* for each connection */
    struct histogram round_trips;
};

/* Receives stay posted past the last message, so that one too many would be seen. */
static bool top_up(struct rally *rally, uint32_t connection, struct error *error)
{
    return flow_post_until(rally->flow, connection,
                           rally->flow->lanes[connection].arrived + rally->depth, error);
}

static void fill_if_free(struct flow *flow, uint32_t connection)
{
    const struct lane *lane = &flow->lanes[connection];
    if (lane->filled == lane->sent && lane->filled < flow->count &&
        lane->filled - lane->completed < RING)
        flow_fill(flow, connection);
}

static bool send_if_due(struct rally *rally, uint32_t connection, struct error *error)
{
    struct flow *flow = rally->flow;
    const struct lane *lane = &flow->lanes[connection];
    if (lane->sent >= lane->arrived + rally->leads)
        return true;
    fill_if_free(flow, connection);
    if (lane->filled == lane->sent ||
        lane->sent - lane->completed >= link_granted(flow->link)->send_depth)
        return true;
    if (lane->posted == lane->arrived && !top_up(rally, connection, error))
        return false;
    if (rally->leads)
        rally->sent_at[connection] = clock_now();
    return flow_send(flow, connection, error);
}

static bool play(struct rally *rally, struct error *error)
{
    struct flow *flow = rally->flow;
    struct completion completion;
    if (!flow_wait(flow, &completion, error))
        return false;
    uint32_t connection = completion.connection;

    if (completion.arrival && rally->leads)
        histogram_add(&rally->round_trips, clock_now() - rally->sent_at[connection]);
    if (!rally->leads && !send_if_due(rally, connection, error))
        return false;
    if (completion.arrival &&
        !(flow_verify(flow, connection, error) && top_up(rally, connection, error)))
        return false;
    if (rally->leads)
        return send_if_due(rally, connection, error);
    fill_if_free(flow, connection);
    return true;
}

static bool play_all(struct rally *rally, struct error *error)
{
    struct flow *flow = rally->flow;
    for (uint32_t i = 0; i < flow->connections; i++) {
        flow_fill(flow, i);
        if (!top_up(rally, i, error))
            return false;
    }
    if (!side_barrier(flow->side, "ready", error))
        return false;
    for (uint32_t i = 0; i < flow->connections; i++)
        if (!send_if_due(rally, i, error))
            return false;
    for (int64_t left = 2 * flow->count * flow->connections; left > 0; left--)
        if (!play(rally, error))
            return false;
    return true;
}

/* Latency is half a round trip. Bandwidth is the payload of one direction over the round trips. */
static void record_times(const struct rally *rally, cJSON *metrics)
{
    const struct histogram *trips = &rally->round_trips;
    json_put_int(metrics, "latency_min_ns", trips->min / 2);
    json_put_int(metrics, "latency_p50_ns", histogram_percentile(trips, 500) / 2);
    json_put_int(metrics, "latency_p99_ns", histogram_percentile(trips, 990) / 2);
    json_put_int(metrics, "latency_p999_ns", histogram_percentile(trips, 999) / 2);
    json_put_int(metrics, "latency_max_ns", trips->max / 2);
    double bits = 8.0 * (double)rally->flow->size * (double)trips->count;
    json_put_int(metrics, "bandwidth_bps", (int64_t)(bits * SECOND / (double)MAX(trips->sum, 1)));
}

static bool run(const struct side *side, struct link_spec spec, struct link *link,
                struct flow *flow, bool timed, struct error *error)
{
    spec.send_depth = RING;
    spec.receive_depth = (uint32_t)MAX(side_param(side, PARAM_RX_DEPTH), 1);
    if (!link_open(link, &spec, error) || !flow_open(flow, side, link, RING, error))
        return false;

    struct rally *rally = xcalloc(1, sizeof(*rally));
    rally->flow = flow;
    rally->leads = !side_is_server(side);
    rally->depth = link_granted(link)->receive_depth;
    rally->sent_at = xcalloc(flow->connections, sizeof(*rally->sent_at));
    bool ok = play_all(rally, error);
    if (ok && timed && rally->leads)
        record_times(rally, side->outcome->metrics);
    free(rally->sent_at);
    free(rally);
    return ok;
}

static bool run_untimed(const struct side *side, struct link_spec spec, struct link *link,
                        struct flow *flow, struct error *error)
{
    return run(side, spec, link, flow, false, error);
}

static bool run_timed(const struct side *side, struct link_spec spec, struct link *link,
                      struct flow *flow, struct error *error)
{
    return run(side, spec, link, flow, true, error);
}

const struct traffic traffic_exchange = {run_untimed, .timed = false};
const struct traffic traffic_pingpong = {run_timed, .timed = true};
