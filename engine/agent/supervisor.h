/* A session's workers: starts them, relays their messages, and ends those that do not end. Each
 * "start" is answered by exactly one "ended". */
#pragma once

#include "control/channel.h"

struct supervisor;

/* It lasts as long as the process. */
struct supervisor *supervisor_new(struct event_base *loop, struct channel *controller) NEVER_NULL;
/* A message for a worker that has ended is dropped. */
void supervisor_handle(struct supervisor *supervisor, const cJSON *message);
