/* Has agents ask their InfiniBand subnets, all at once, and waits for the answers. */
#pragma once

#include "controller/fleet.h"

struct subnet_question {
    const struct host *host;
    cJSON *message; /* of subnet_question_new(); NULL if there is nothing to ask */
    cJSON *reply;   /* which has an error if the host did not answer */
};

/* `what` is "ports", "nodes", "counters" or "routes", and `from` the GUID of the port that asks. */
cJSON *subnet_question_new(const char *what, uint64_t from) NEVER_NULL;
void subnet_questions_ask(struct fleet *fleet, struct subnet_question *questions, size_t count);
void subnet_question_clear(struct subnet_question *question);
