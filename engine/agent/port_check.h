/* Reads whether a port is down, after a worker got stuck in its driver. The next call into that
 * driver may get stuck too, so a child process makes it. The caller reaps that child. */
#pragma once

#include <event2/event.h>

#include "model/worker_job.h"

struct port_checks;

/* `down` is NULL unless the port is known to be down. */
typedef void port_check_answer(void *context, const struct error *down);

/* They last as long as the process. */
struct port_checks *port_checks_new(struct event_base *loop) NEVER_NULL;
/* Calls `answer` once, from the loop, within two seconds; or returns false and never does. A device
 * is not asked again while an earlier check of it is overdue. */
bool port_checks_ask(struct port_checks *port_checks, const struct route *route,
                     port_check_answer *answer, void *context);
