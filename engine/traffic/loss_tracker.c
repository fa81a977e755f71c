#include "traffic/loss_tracker.h"

#include "base/clock.h"
#include "rdma/device.h"

struct loss_tracker loss_tracker_new(const struct side *side, const struct shape *shape)
{
    return (struct loss_tracker){.side = side, .shape = shape, .progress = {0, clock_now()}};
}

static int64_t wait_at(const struct loss_tracker *tracker, enum loss_stage stage)
{
    return loss_wait(stage, side_param(tracker->side, PARAM_SIZE), tracker->side->watchdog.timeout);
}

int64_t loss_tracker_stall_wait(const struct loss_tracker *tracker)
{
    return wait_at(tracker, LOSS_STALL);
}

static bool exchange_counts(const struct loss_tracker *tracker, struct loss_counts *totals,
                            struct error *error)
{
    const struct side *side = tracker->side;
    const struct params *params = &side->job->params;
    const struct traffic_counts *own = &side->outcome->counts;
    const struct step_value mine = {VALUE_COUNTS, .counts = {own->sent, own->received}};
    const struct step_value *all = side_gather(side, STEP_COUNTS, &mine, error);
    if (!all)
        return false;

    *totals = (struct loss_counts){0};
    for (int i = 0; i < side_count(side); i++) {
        totals->due += all[i].counts.sent * shape_copies(tracker->shape, params);
        totals->received += all[i].counts.received;
    }
    int leader = tracker->shape->server_leads ? SIDE_SERVER : SIDE_CLIENT;
    totals->all_sent =
        all[leader].counts.sent == shape_expected_counts(tracker->shape, params, leader).sent;
    return true;
}

static bool check_progress(struct loss_tracker *tracker, const struct loss_counts *totals,
                           struct error *error)
{
    const struct side *side = tracker->side;
    bool stalled =
        loss_has_stalled(&tracker->progress, totals->received, clock_now(), side->watchdog.timeout);
    tracker->received = totals->received;
    if (tracker->over_limit)
        return device_check_route(&side->job->route, error);
    if (tracker->lost == 0 || !stalled)
        return true;
    watchdog_expired(&side->watchdog, error);
    error_note_wait(error, "any message to arrive");
    return false;
}

/* All sides see the same totals, so all go round this loop equally often. */
static bool reconcile(struct loss_tracker *tracker, bool closing, loss_tracker_drain *drain,
                      void *context, struct error *error)
{
    struct loss_counts totals, before = {.due = UNSET, .received = UNSET};
    const struct params *params = &tracker->side->job->params;
    int64_t allowed = params_allowed_loss(params, shape_deliveries(tracker->shape, params));
    for (int fruitless_waits = 0;; before = totals) {
        if (!exchange_counts(tracker, &totals, error))
            return false;
        tracker->all_sent = totals.all_sent;
        tracker->over_limit = loss_is_over_limit(&totals, allowed);
        bool unchanged = totals.due == before.due && totals.received == before.received;
        fruitless_waits = unchanged ? fruitless_waits + 1 : 0;
        if (fruitless_waits > (tracker->over_limit || closing) ||
            (!tracker->over_limit && totals.due - totals.received <= (closing ? 0 : tracker->lost)))
            break;
        if (!drain(context, wait_at(tracker, fruitless_waits ? LOSS_FINAL : LOSS_RECHECK), error))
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
