/* Taking all of a QP set's connections through one step of rdma_cm, such as resolving or
 * connecting, and timing it. */
#pragma once

#include "rdma/cm_events.h"

/* How many connections are in a step at once: few enough for the server's backlog and its
 * management queue. */
enum {
    CM_IN_FLIGHT = 32
};

struct cm_step {
    enum metric_id metric;
    bool (*start)(struct qp_set *qps, struct connection *connection, struct error *error);
    /* What `event` brings, for a message: "connection". NULL if the step is over when start()
     * returns. */
    const char *awaited;
    enum rdma_cm_event_type event;
    /* Called with each such event. May be NULL. */
    bool (*finish)(struct qp_set *qps, const struct cm_event *event, struct error *error);
};

bool cm_run_step(struct qp_set *qps, const struct cm_step *step, struct error *error);
/* Under `timed_steps`, reports the mean time that a connection took for a step that began at
 * `since`. */
void cm_record_step_time(const struct qp_set *qps, enum metric_id metric, int64_t since);
