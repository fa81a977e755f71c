#include "traffic/loss_tracker.h"

#include <sys/param.h>

#include "base/clock.h"
#include "rdma/device.h"

#define FIRST_WAIT (100 * MILLISECOND)
#define SECOND_LOOK (25 * MILLISECOND)
/* Before a case fails for loss, or ends with some. */
#define LAST_LOOK SECOND
/* 40 Mb/s, which even an emulated wire carries. */
#define SLOWEST_NS_PER_BYTE 200

/* While nothing at all has arrived, this many are tried: that tells a lossy path from a dead one.
 */
enum {
    TRIED_IN_VAIN = 8
};

struct totals {
    int64_t due, received;
};

struct loss_tracker loss_tracker_new(const struct side *side, const struct shape *shape)
{
    return (struct loss_tracker){.side = side, .shape = shape, .moved_at = clock_now()};
}

static int64_t allow_for_size(const struct loss_tracker *tracker, int64_t wait)
{
    wait += side_param(tracker->side, PARAM_SIZE) * SLOWEST_NS_PER_BYTE;
    return MIN(wait, tracker->side->watchdog.timeout);
}

int64_t loss_tracker_stall_wait(const struct loss_tracker *tracker)
{
    return allow_for_size(tracker, FIRST_WAIT);
}

static bool exchange_counts(struct loss_tracker *tracker, struct totals *totals,
                            struct error *error)
{
    const struct side *side = tracker->side;
    const struct params *params = &side->job->params;
    const struct traffic_counts *own = &side->outcome->counts;
    const struct step_value mine = {VALUE_COUNTS, .counts = {own->sent, own->received}};
    const struct step_value *all = side_gather(side, STEP_COUNTS, &mine, error);
    if (!all)
        return false;

    *totals = (struct totals){0};
    for (int i = 0; i < side_count(side); i++) {
        totals->due += all[i].counts.sent * shape_copies(tracker->shape, params);
        totals->received += all[i].counts.received;
    }
    int leader = tracker->shape->server_leads ? SIDE_SERVER : SIDE_CLIENT;
    tracker->all_sent =
        all[leader].counts.sent == shape_expected_counts(tracker->shape, params, leader).sent;
    return true;
}

static bool is_too_much(const struct loss_tracker *tracker, const struct totals *totals)
{
    const struct params *params = &tracker->side->job->params;
    int64_t missing = totals->due - totals->received;
    return missing > params_allowed_loss(params, shape_deliveries(tracker->shape, params)) &&
           (totals->received > 0 || missing >= TRIED_IN_VAIN || tracker->all_sent);
}

/* However much loss is allowed, something has to arrive within the timeout. */
static bool check_progress(struct loss_tracker *tracker, const struct totals *totals,
                           struct error *error)
{
    const struct side *side = tracker->side;
    if (totals->received > tracker->received)
        tracker->moved_at = clock_now();
    tracker->received = totals->received;
    if (tracker->over_limit)
        return device_check_route(&side->job->route, error);
    if (tracker->lost == 0 || clock_now() - tracker->moved_at < side->watchdog.timeout)
        return true;
    watchdog_expired(&side->watchdog, error);
    error_note_wait(error, "any message to arrive");
    return false;
}

/* All sides see the same totals, so all take the same turns through this loop. */
static bool reconcile(struct loss_tracker *tracker, bool closing, loss_tracker_drain *drain,
                      void *context, struct error *error)
{
    struct totals totals, before = {UNSET, UNSET};
    for (int fruitless_waits = 0;; before = totals) {
        if (!exchange_counts(tracker, &totals, error))
            return false;
        tracker->over_limit = is_too_much(tracker, &totals);
        bool unchanged = totals.due == before.due && totals.received == before.received;
        fruitless_waits = unchanged ? fruitless_waits + 1 : 0;
        if (fruitless_waits > (tracker->over_limit || closing) ||
            (!tracker->over_limit && totals.due - totals.received <= (closing ? 0 : tracker->lost)))
            break;
        if (!drain(context, allow_for_size(tracker, fruitless_waits ? LAST_LOOK : SECOND_LOOK),
                   error))
            return false;
    }
    tracker->lost = totals.due - totals.received;
    return check_progress(tracker, &totals, error);
}

bool loss_tracker_reconcile(struct loss_tracker *tracker, loss_tracker_drain *drain, void *context,
                            struct error *error)
{
    return reconcile(tracker, false, drain, context, error);
}

bool loss_tracker_close(struct loss_tracker *tracker, loss_tracker_drain *drain, void *context,
                        struct error *error)
{
    return tracker->lost == 0 || tracker->over_limit ||
           reconcile(tracker, true, drain, context, error);
}
