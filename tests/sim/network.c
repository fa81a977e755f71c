#include "sim/network.h"

#include <string.h>
#include <sys/param.h>

#include "sim/clock.h"

/* The caller frees the array. */
static struct sim_flow **list_flowing(const struct sim_network *network, size_t *count)
{
    struct sim_flow **flows = NULL;
    *count = 0;
    for (size_t i = 0; i < network->count; i++) {
        struct sim_transfer *transfer = network->transfers[i];
        for (size_t k = 0; k < transfer->flow_count && !transfer->over; k++)
            if (transfer->flows[k].state == SIM_FLOWING)
                *APPEND(flows, *count) = &transfer->flows[k];
    }
    return flows;
}

static void share_out(struct sim_flow **flows, size_t count, int64_t now)
{
    struct sim_demand **demands = xcalloc(count + 1, sizeof(struct sim_demand *));
    for (size_t i = 0; i < count; i++)
        demands[i] = &flows[i]->demand;
    sim_share(demands, count);
    for (size_t i = 0; i < count; i++)
        sim_flow_take_rate(flows[i], now);
    free(demands);
}

/* Renews the rates if they are stale, and returns the time of the next event. */
static int64_t plan(struct sim_network *network)
{
    size_t count;
    struct sim_flow **flows = list_flowing(network, &count);
    if (network->stale)
        share_out(flows, count, network->time);
    network->stale = false;
    int64_t next = sim_next_change(network->world, network->time);
    for (size_t i = 0; i < count; i++)
        next = MIN(next, sim_flow_next_event(flows[i], network->time));
    free(flows);
    return MAX(next, network->time + 1);
}

static void catch_up(struct sim_network *network)
{
    while (network->count > 0 && network->time < sim_now()) {
        int64_t from = network->time, next = plan(network), to = MIN(next, sim_now());
        bool faults_change = to == sim_next_change(network->world, from);
        for (size_t i = 0; i < network->count; i++) {
            struct sim_transfer *transfer = network->transfers[i];
            if (!transfer->over)
                network->stale |= sim_transfer_advance(transfer, from, to);
            if (!transfer->over && faults_change)
                sim_transfer_assess(transfer, to);
        }
        network->stale |= faults_change;
        network->time = to;
    }
    network->time = sim_now();
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct sim_network *network = context;
    catch_up(network);
    sim_timer_set(network->timer, plan(network));
}

/* The transfers of a round come at one instant, and are planned together once it has passed. */
static void plan_soon(struct sim_network *network)
{
    network->stale = true;
    sim_timer_set(network->timer, sim_now());
}

void sim_network_add(struct sim_network *network, struct sim_transfer *transfer)
{
    catch_up(network);
    if (!network->timer)
        network->timer = or_abort(evtimer_new(event_get_base(transfer->on_end), on_timer, network));
    *APPEND(network->transfers, network->count) = transfer;
    sim_transfer_assess(transfer, sim_now());
    plan_soon(network);
}

void sim_network_orphan(struct sim_network *network, struct sim_transfer *transfer)
{
    catch_up(network);
    if (transfer->over || transfer->orphaned)
        return;
    transfer->orphaned = true;
    sim_transfer_assess(transfer, sim_now());
    plan_soon(network);
}

void sim_network_remove(struct sim_network *network, const struct sim_transfer *transfer)
{
    catch_up(network);
    size_t kept = 0;
    for (size_t i = 0; i < network->count; i++)
        if (network->transfers[i] != transfer)
            network->transfers[kept++] = network->transfers[i];
    network->count = kept;
    if (kept > 0) {
        plan_soon(network);
        return;
    }
    event_free(network->timer);
    free(network->transfers);
    *network = (struct sim_network){.world = network->world};
}
