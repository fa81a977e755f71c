/* The process that asks an InfiniBand subnet for a session, since the queries block. It is this
 * program run anew, so the libraries start afresh, and one that is preloaded does too. */
#pragma once

#include "control/channel.h"

/* The command that starts it. */
#define SUBNET_HELPER_COMMAND "ask-subnet"

/* Sends the controller one `subnet` in answer, within subnet_timeout(). The caller reaps the child.
 */
void subnet_helper_start(struct event_base *loop, struct channel *controller,
                         const cJSON *question);
/* Answers the question that comes on the socket which is its standard input. Returns the exit
 * status. */
int subnet_helper_serve(void);
