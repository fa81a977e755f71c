/* What would stop a test, as far as the hosts' facts tell: the doctor's rules. */
#pragma once

#include "model/worker_job.h"

enum severity {
    SEVERITY_PROBLEM, /* tests would fail or err */
    SEVERITY_NOTE     /* some would be skipped, limited, or not run at all */
};

struct doctor_rules {
    /* `port` is NULL for what is the whole host's. The message names them. */
    void (*report)(void *context, enum severity severity, const struct endpoint *where,
                   const struct error *finding);
    void *context;
};

void doctor_rules_host(const struct doctor_rules *rules, const struct host *host);
/* Takes a host's place on a rail, with or without a port; or a port that is on none. */
void doctor_rules_endpoint(const struct doctor_rules *rules, const struct endpoint *endpoint,
                           bool on_rail);
void doctor_rules_pair(const struct doctor_rules *rules, const struct endpoint ends[ENDS]);
