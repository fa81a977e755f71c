#include "traffic/ledger.h"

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

struct ledger ledger_new(const struct side *side, const struct shape *shape)
{
    return (struct ledger){.side = side, .shape = shape, .moved_at = clock_now()};
}

static int64_t allow_for_size(const struct ledger *ledger, int64_t wait)
{
    wait += side_param(ledger->side, PARAM_SIZE) * SLOWEST_NS_PER_BYTE;
    return MIN(wait, ledger->side->watchdog.timeout);
}

int64_t ledger_patience(const struct ledger *ledger)
{
    return allow_for_size(ledger, FIRST_WAIT);
}

static bool meet(struct ledger *ledger, struct totals *totals, struct error *error)
{
    const struct side *side = ledger->side;
    const struct params *params = &side->job->params;
    cJSON *mine = cJSON_CreateObject();
    json_put_int(mine, "sent", side->outcome->counts.sent);
    json_put_int(mine, "received", side->outcome->counts.received);
    cJSON *all = side_gather(side, STEP_COUNTS, mine, error);
    if (!all)
        return false;

    *totals = (struct totals){0};
    const cJSON *brought;
    cJSON_ArrayForEach (brought, all) {
        totals->due += json_int(brought, "sent", 0) * shape_copies(ledger->shape, params);
        totals->received += json_int(brought, "received", 0);
    }
    int leader = ledger->shape->server_leads ? SIDE_SERVER : SIDE_CLIENT;
    ledger->all_sent = json_int(cJSON_GetArrayItem(all, leader), "sent", 0) ==
                       shape_expected_counts(ledger->shape, params, leader).sent;
    cJSON_Delete(all);
    return true;
}

static bool is_too_much(const struct ledger *ledger, const struct totals *totals)
{
    const struct params *params = &ledger->side->job->params;
    int64_t missing = totals->due - totals->received;
    return missing > params_allowed_loss(params, shape_deliveries(ledger->shape, params)) &&
           (totals->received > 0 || missing >= TRIED_IN_VAIN || ledger->all_sent);
}

/* However much loss is allowed, something has to arrive within the timeout. */
static bool check_progress(struct ledger *ledger, const struct totals *totals, struct error *error)
{
    const struct side *side = ledger->side;
    if (totals->received > ledger->received)
        ledger->moved_at = clock_now();
    ledger->received = totals->received;
    if (ledger->hopeless)
        return device_check_route(&side->job->route, error);
    if (ledger->lost == 0 || clock_now() - ledger->moved_at < side->watchdog.timeout)
        return true;
    watchdog_expired(&side->watchdog, error);
    error_note_wait(error, "any message to arrive");
    return false;
}

/* All sides see the same totals, so all take the same turns through this loop. */
static bool settle(struct ledger *ledger, bool closing, ledger_collect *collect, void *context,
                   struct error *error)
{
    struct totals totals, before = {UNSET, UNSET};
    for (int vain_looks = 0;; before = totals) {
        if (!meet(ledger, &totals, error))
            return false;
        ledger->hopeless = is_too_much(ledger, &totals);
        bool unchanged = totals.due == before.due && totals.received == before.received;
        vain_looks = unchanged ? vain_looks + 1 : 0;
        if (vain_looks > (ledger->hopeless || closing) ||
            (!ledger->hopeless && totals.due - totals.received <= (closing ? 0 : ledger->lost)))
            break;
        if (!collect(context, allow_for_size(ledger, vain_looks ? LAST_LOOK : SECOND_LOOK), error))
            return false;
    }
    ledger->lost = totals.due - totals.received;
    return check_progress(ledger, &totals, error);
}

bool ledger_settle(struct ledger *ledger, ledger_collect *collect, void *context,
                   struct error *error)
{
    return settle(ledger, false, collect, context, error);
}

bool ledger_close(struct ledger *ledger, ledger_collect *collect, void *context,
                  struct error *error)
{
    return ledger->lost == 0 || ledger->hopeless || settle(ledger, true, collect, context, error);
}
