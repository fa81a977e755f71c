/* The probes that are made between two endpoints after a case, and what each found. */
#pragma once

#include "model/probe_result.h"
#include "model/worker_job.h"

enum probe {
    PROBE_RDMA, /* datagrams, by verbs alone */
    PROBE_IP,   /* the kernel's UDP */
    PROBE_CM,   /* one connection through rdma_cm */
    PROBES
};

struct probe_record {
    bool made;
    bool reused;                    /* it was made for an earlier case */
    struct probe_result from[ENDS]; /* all zero if it failed */
    int64_t duration;

    /* If it failed: */
    enum cause cause;
    bool has_side; /* the failure is that of `side`'s own worker or agent */
    int side;
    char message[320];
};

struct probe_records {
    struct probe_record of[PROBES];
    int64_t traffic_class, sl; /* of the case that they were made for */
};
