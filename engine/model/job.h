/* One side of one case: all that its worker is told. */
#pragma once

#include "model/host.h"
#include "model/param.h"

enum {
    SIDE_SERVER,
    SIDE_CLIENT,
    SIDES
};

/* How this side reaches the other, chosen from both ends' facts. */
struct route {
    char device[DEVICE_NAME_SIZE];
    int port;
    int mtu;                /* the path MTU, in bytes */
    struct address address; /* what rdma_cm binds to: an IP address, or the GID */
    struct gid gid;
    bool global; /* packets carry a global route header */
    struct pkey pkey;
};

struct job {
    char test[32];
    struct params params;
    uint32_t seed; /* of the payload; differs from case to case */
    int side;
    struct route route;
};

const char *side_name(int side);
/* Adds the job's members to a message. */
void job_to_json(const struct job *job, cJSON *message);
bool job_from_json(struct job *job, const cJSON *message, struct error *error);
