/* A worker's peers when they are fabcheck's own workers. What a side brings to a step goes to its
 * supervisor, and the controller answers with what all sides brought. */
#pragma once

#include "model/peers.h"

struct relay {
    struct peers peers; /* first, so that a pointer to it is one to the relay */
    int fd;             /* to the supervisor */
    int64_t timeout;
    bool stopped; /* the supervisor has ordered the worker to stop */
    int sides;
    struct step_value *values; /* by side: the last step's */
};

/* The relay's memory lasts until the worker exits. */
void relay_init(struct relay *relay, const struct worker_job *job, int fd);
/* Reports a failure, and waits until the controller has heard of it. */
void relay_report_failure(struct relay *relay, const struct error *failure);
