#include "rdma/cm_step.h"

#include <sys/param.h>

#include "base/clock.h"

bool cm_run_step(struct qp_set *qps, const struct cm_step *step, struct error *error)
{
    int64_t since = clock_now();
    uint32_t count = qps->layout.connections;
    for (uint32_t started = 0, ended = 0; ended < count; ended++) {
        while (started < MIN(count, ended + CM_IN_FLIGHT))
            if (!step->start(qps, &qps->connections[started++], error) ||
                !watchdog_note_progress(&qps->side->watchdog, error))
                return false;
        if (!step->awaited)
            continue;
        struct cm_event event;
        if (!cm_await(qps, step->event, step->event, &event, error)) {
            error_note_wait(error, "%s %u of %u", step->awaited, ended + 1, count);
            return false;
        }
        if (step->finish && !step->finish(qps, &event, error))
            return false;
    }
    cm_record_step_time(qps, step->metric, since);
    return true;
}

void cm_record_step_time(const struct qp_set *qps, enum metric_id metric, int64_t since)
{
    if (qps->spec.timed_steps && qps->layout.connections > 0 && !side_is_server(qps->side))
        metrics_set(&qps->side->outcome->metrics, metric,
                    (clock_now() - since) / qps->layout.connections);
}
