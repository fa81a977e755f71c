/* What would stop a test, as far as the hosts' facts tell: the doctor's rules. */
#pragma once

#include "model/worker_job.h"

enum severity {
    SEVERITY_PROBLEM, /* tests would fail or err */
    SEVERITY_NOTE     /* some would be skipped, limited, or not run at all */
};

struct doctor_rules {
    /* The port of `where` is NULL for a finding about the whole host. The message names the
     * endpoint. */
    void (*report)(void *context, enum severity severity, const struct endpoint *where,
                   const struct error *finding);
    void *context;
};

void doctor_rules_host(const struct doctor_rules *rules, const struct host *host);
/* Checks a member of a rail, which may lack its port; or a port that is on no rail. */
void doctor_rules_endpoint(const struct doctor_rules *rules, const struct endpoint *endpoint,
                           bool on_rail);
void doctor_rules_pair(const struct doctor_rules *rules, const struct endpoint ends[ENDS]);
