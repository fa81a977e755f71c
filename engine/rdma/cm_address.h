/* The socket addresses that rdma_cm takes, in each `address_format`. */
#pragma once

#include <rdma/rdma_cma.h>

#include "model/peers.h"

enum rdma_port_space cm_port_space(const struct side *side);
/* This side's address; port 0 is any free one. */
void cm_address_own(const struct side *side, int port, struct sockaddr_storage *out);
/* What a server tells its client, and the address that the client makes of it. */
cJSON *cm_address_publish(const struct side *side, int port, struct error *error);
bool cm_address_resolve(const struct side *side, const cJSON *server, struct sockaddr_storage *out,
                        struct error *error);
