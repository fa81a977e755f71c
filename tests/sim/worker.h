/* A simulated worker: one side of one case, through the steps that a real one takes. */
#pragma once

#include "sim/agent.h"

enum sim_stage {
    SIM_SETTING_UP,
    SIM_AT_ADDRESSES,
    SIM_CONNECTING,
    SIM_AT_START,
    SIM_RUNNING,
    SIM_AT_DONE,
    SIM_FAILED /* it has said so, and waits for the order to stop */
};

struct sim_worker {
    struct sim_member member; /* first, so that one points to the other */
    LIST_ENTRY(sim_worker) others;
    struct sim_agent *agent;
    int64_t case_number;
    enum sim_stage stage;
    struct event *timer;
    struct sim_counts counts_before;
};

/* False for a job that a real agent would refuse. */
bool sim_worker_start(struct sim_agent *agent, int64_t case_number, const struct worker_job *job,
                      struct error *error);
/* Ends it without a word. */
void sim_worker_free(struct sim_worker *worker);

/* These three take the controller's messages, and the worker may be gone after each. `value` is the
 * number that the server brought to the step. */
void sim_worker_gathered(struct sim_worker *worker, int64_t value);
void sim_worker_hear_progress(struct sim_worker *worker);
void sim_worker_stop(struct sim_worker *worker);
