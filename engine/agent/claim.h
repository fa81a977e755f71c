/* A host's RDMA ports serve one run at a time, however its agents were started and by whom.
 *
 * The claim is a name among the abstract Unix sockets: every user sees it, it needs no file, and
 * the kernel gives it up when its holder dies. The holder tells whoever connects who it is. */
#pragma once

#include <event2/event.h>

#include "base/error.h"

struct claim;

/* Fails with CAUSE_AGENT_BUSY, naming the holder. An agent of the same `run` may share the ports.
 */
struct claim *claim_take(struct event_base *loop, const char *run, const char *owner,
                         struct error *error);
void claim_release(struct claim *claim);
