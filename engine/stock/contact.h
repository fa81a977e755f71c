/* Finding the stock program, and so which of this host's ports leads to it. */
#pragma once

#include "stock/state.h"

/* Waits for the client, or connects to the server, unless rdma_cm has found the program already and
 * `met` has the addresses. Then asks the controller for the job's route. */
bool contact_find_route(struct stock_peers *stock, const struct contact_addresses *met,
                        struct error *error);
