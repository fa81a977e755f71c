/* Asks whether a port is down, once its driver has held a worker. The driver may hold the next
 * caller too, so a child process asks. The caller reaps it. */
#pragma once

#include <event2/event.h>

#include "model/worker_job.h"

struct port_checks;

/* `down` is NULL unless the port is known to be down. */
typedef void port_check_answer(void *context, const struct error *down);

/* They last as long as the process. */
struct port_checks *port_checks_new(struct event_base *loop) NEVER_NULL;
/* Calls `answer` once, from the loop, within two seconds; or returns false and never does. A device
 * that still owes an overdue answer is not asked again. */
bool port_checks_ask(struct port_checks *port_checks, const struct route *route,
                     port_check_answer *answer, void *context);
