#include "traffic/multicast_wait.h"

#include <sys/param.h>

#include "base/clock.h"
#include "rdma/qp_post.h"
#include "rdma/qp_wait.h"

#define FIRST_WAIT (10 * MILLISECOND)
#define LONGEST_WAIT (200 * MILLISECOND)

static bool send_probes(struct flow *flow, struct error *error)
{
    for (uint32_t i = 0; i < flow->layout.connections; i++) {
        struct completion completion;
        if (!qp_set_post(flow->qps, &(struct request){.connection = i, .sequence = SEQUENCE_HELLO},
                         error) ||
            !qp_set_wait(flow->qps, FULL_TIMEOUT, &completion, error))
            return false;
    }
    return true;
}

/* Takes the probes that have come, and lowers `*unheard` for each rx stream that is heard for the
 * first time. */
static bool listen_for_probes(struct flow *flow, bool *heard, uint32_t *unheard, int64_t timeout,
                              struct error *error)
{
    for (struct completion probe;
         qp_set_wait(flow->qps, *unheard ? timeout : NO_TIMEOUT, &probe, error);) {
        if (probe.kind != COMPLETED_ARRIVAL)
            return true;
        *unheard -= !heard[probe.connection];
        heard[probe.connection] = true;
        if (!flow_repost(flow, &probe, error))
            return false;
    }
    return false;
}

static bool probe_until_heard(struct flow *flow, bool *heard, struct error *error)
{
    const struct side *side = flow->side;
    int64_t deadline = watchdog_deadline(&side->watchdog);
    uint32_t unheard = flow->layout.rx_streams;
    for (int64_t timeout = FIRST_WAIT;; timeout = MIN(2 * timeout, LONGEST_WAIT)) {
        if (!(flow->tx_streams ? send_probes(flow, error)
                               : listen_for_probes(flow, heard, &unheard, timeout, error)))
            return false;
        if (unheard && clock_now() > deadline) {
            watchdog_expired(&side->watchdog, error);
            error_note_wait(error, "the group's first datagram");
            error_advise(error,
                         "Check multicast on the switches: IGMP snooping needs a querier. "
                         "Soft-RoCE on Linux 6.12 needs 'ip link set INTERFACE allmulticast on'.");
            return false;
        }
        int64_t all_heard = unheard == 0;
        if (!side_agree_on_minimum(side, "heard", &all_heard, error))
            return false;
        if (all_heard)
            return true;
    }
}

bool multicast_wait_for_members(struct flow *flow, struct error *error)
{
    bool *heard = xcalloc(flow->layout.rx_streams, sizeof(*heard));
    bool ok = probe_until_heard(flow, heard, error);
    free(heard);
    return ok;
}
