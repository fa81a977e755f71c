/* One side of one case: all that its worker is told. */
#pragma once

#include "model/host.h"
#include "model/param.h"
#include "model/stock.h"

/* A pair has two ends. A case has the server, at the first, and from SIDE_CLIENT on its clients,
 * which are all at the second. */
enum {
    SIDE_SERVER,
    SIDE_CLIENT,
    ENDS
};

static inline int side_end(int side)
{
    return side == SIDE_SERVER ? SIDE_SERVER : SIDE_CLIENT;
}

/* How this side reaches the other, chosen from both ends' facts. */
struct route {
    char device[DEVICE_NAME_SIZE]; /* empty on a host that has none */
    int port;
    int mtu;                /* the path MTU, in bytes */
    struct address address; /* what rdma_cm binds to: an IP address, or the GID */
    char interface[16];     /* that has that IP address, if the port has one */
    struct gid gid;
    bool global; /* packets carry a global route header */
    struct pkey pkey;
};

struct worker_job {
    char test[32];
    struct params params;
    uint32_t seed; /* of the payload; differs from case to case */
    int side;
    struct route route;
    struct stock stock;
};

int params_clients(const struct params *params);
int params_threads(const struct params *params);
/* Its role: "server" or "client". */
const char *side_name(int side);
void route_to_json(const struct route *route, cJSON *message);
void route_from_json(struct route *route, const cJSON *message);
/* Adds the job's members to a message. */
void worker_job_to_json(const struct worker_job *job, cJSON *message);
bool worker_job_from_json(struct worker_job *job, const cJSON *message, struct error *error);
