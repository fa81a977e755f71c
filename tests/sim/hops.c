#include "sim/hops.h"

#include <sys/param.h>

#include "base/clock.h"
#include "sim/clock.h"
#include "sim/icmp.h"

/* A router's processor has other work, for which some answers wait. */
#define BUSY_SHARE 0.3
#define LONGEST_BUSY_TIME (50 * MILLISECOND)

enum {
    HEADERS = 44, /* IPv4, UDP, BTH and ICRC */
    RETH_SIZE = 16
};

struct sim_hops {
    const struct sim_world *world;
    int dscp, mtu;
    struct sim_port *ports[ENDS];
    struct hop_request requests[ENDS];
    struct hop_reports reports[ENDS];
    int64_t began_at;
    int sent[ENDS];
    struct sim_random random;
    struct event *timer, *on_end;
};

static void send_probe(struct sim_hops *hops, int end, int target)
{
    const struct hop_request *request = &hops->requests[end];
    struct hop_report *report = &hops->reports[end].of[target];
    int full_size = HEADERS + RETH_SIZE + hops->mtu;
    const struct sim_ttl_probe probe = {
        hops->ports[end],
        hops->ports[!end],
        (uint16_t)flow_label_source_port(request->targets[target].label),
        request->targets[target].ttl,
        hops->dscp,
        request->full_size ? full_size : HEADERS + QUOTED_PAYLOAD,
        .train_bits = 8 * (double)(report->sent % 2 * request->train * full_size)};
    struct sim_answer answer = sim_send_ttl_probe(hops->world, &probe, &hops->random);
    report->sent++;
    if (answer.kind != SIM_TIME_EXCEEDED)
        return;
    report->answered++;
    report->altered += answer.altered;
    report->remarked += ((answer.dscp ^ hops->dscp) & ANSWERED_DSCP_BITS) != 0;
    if (sim_random_uniform(&hops->random) < BUSY_SHARE)
        answer.round_trip += (int64_t)(sim_random_uniform(&hops->random) * LONGEST_BUSY_TIME);
    if (probe.train_bits <= 0 && (!report->fastest || answer.round_trip < report->fastest))
        report->fastest = answer.round_trip;
    report->timed += probe.train_bits > 0;
    report->late += answer.queued > request->late_after;
}

/* As the real worker spaces them. SIM_NEVER once it has sent all. */
static int64_t next_probe_at(const struct sim_hops *hops, int end)
{
    const struct hop_request *request = &hops->requests[end];
    if (hops->sent[end] >= request->count * request->target_count)
        return SIM_NEVER;
    struct hop_timing timing = hop_request_timing(request);
    return hops->began_at + timing.before + hops->sent[end] * timing.gap;
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct sim_hops *hops = context;
    if (MIN(next_probe_at(hops, 0), next_probe_at(hops, 1)) == SIM_NEVER) {
        sim_timer_set(hops->on_end, sim_now());
        return;
    }
    for (int end = 0; end < ENDS; end++)
        if (next_probe_at(hops, end) <= sim_now())
            send_probe(hops, end, hops->sent[end]++ % hops->requests[end].target_count);
    int64_t next = MIN(next_probe_at(hops, 0), next_probe_at(hops, 1));
    int64_t after = MAX(hop_request_timing(&hops->requests[0]).after,
                        hop_request_timing(&hops->requests[1]).after);
    sim_timer_set(hops->timer, next == SIM_NEVER ? sim_now() + after : next);
}

struct sim_hops *sim_hops_start(const struct sim_world *world, const struct sim_traffic *traffic,
                                struct sim_port *const ports[ENDS],
                                const struct worker_job *const jobs[ENDS], struct sim_random random,
                                struct event *on_end)
{
    struct sim_hops *hops = xcalloc(1, sizeof(*hops));
    *hops = (struct sim_hops){world,
                              traffic->packet.dscp,
                              .ports = {ports[0], ports[1]},
                              .began_at = sim_now(),
                              .random = random,
                              .on_end = on_end};
    for (int end = 0; end < ENDS; end++) {
        if (!jobs[end])
            continue;
        hops->requests[end] = jobs[end]->hops;
        hops->reports[end].count = jobs[end]->hops.target_count;
        hops->mtu = jobs[end]->route.mtu;
    }
    hops->timer = or_abort(evtimer_new(event_get_base(on_end), on_timer, hops));
    int64_t first = MIN(next_probe_at(hops, 0), next_probe_at(hops, 1));
    sim_timer_set(hops->timer, first == SIM_NEVER ? sim_now() : first);
    return hops;
}

bool sim_hops_are_running(const struct sim_hops *hops)
{
    return evtimer_pending(hops->timer, NULL);
}

struct hop_reports sim_hops_report(const struct sim_hops *hops, int end)
{
    return hops->reports[end];
}

void sim_hops_free(struct sim_hops *hops)
{
    if (hops)
        event_free(hops->timer);
    free(hops);
}
