/* What would stop a test, as far as the hosts' facts tell: the doctor's rules. */
#pragma once

#include "model/job.h"

enum severity {
    SEVERITY_PROBLEM, /* tests would fail or err */
    SEVERITY_NOTE     /* some would be skipped, limited, or not run at all */
};

struct checkup {
    /* `port` is NULL for what is the whole host's. The message names them. */
    void (*tell)(void *context, enum severity severity, const struct endpoint *where,
                 const struct error *finding);
    void *context;
};

void checkup_host(const struct checkup *checkup, const struct host *host);
/* Takes a host's place on a rail, with or without a port; or a port that is on none. */
void checkup_endpoint(const struct checkup *checkup, const struct endpoint *endpoint, bool on_rail);
void checkup_pair(const struct checkup *checkup, const struct endpoint ends[ENDS]);
