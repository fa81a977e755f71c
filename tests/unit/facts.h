/* Hosts' facts, made up in a few words. */
#pragma once

#include "model/host.h"

/* `ports` is "mlx5_0=10.0.0.1/24 mlx5_1=down ib0=ib", with more addresses after commas. A RoCE port
 * gets v1 and v2 GIDs for each address, v1 first, as adapters have them. NULL for a host whose
 * agent is unreachable. The host needs host_clear(). */
struct host facts_host(const char *name, const char *ports);
