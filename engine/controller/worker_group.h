/* The workers that run one test between two endpoints: a case's, or a probe's. The group starts
 * them, relays what they say to each other, collects their reports as evidence, and stops the rest
 * at the first failure. It is the controller's end of the workers' protocol. */
#pragma once

#include "controller/fleet.h"
#include "diagnosis/evidence.h"
#include "suite/suite.h"

/* What stands in for the other sides where they are external. */
struct external_sides {
    struct stock stock; /* passed on to the worker */
    /* Answers the worker at a step. NULL fails the case. */
    cJSON *(*answer)(void *context, const char *step, const cJSON *value, struct error *error);
    void *context;
};

/* The state of one side's worker. */
struct group_member {
    bool running;
    bool waiting; /* at `step`, for the other sides, to which it brings `value` */
    char step[64];
    cJSON *value;
};

struct worker_group {
    const struct test *test;
    struct evidence evidence;
    const struct external_sides *external; /* NULL if fabcheck plays all sides */
    const struct hop_request *hops;        /* by end; NULL unless it sends hop probes */
    const struct trace_request *traces;    /* by end; NULL unless it traces */

    struct fleet *fleet;
    int64_t number; /* in its messages; no two groups of a run have the same */
    int64_t progress_at;
    struct group_member *members;
    /* For each end: how many workers its round runs on that machine. 0 stands for 1. */
    int64_t workers_at[ENDS];
    bool holds_start; /* its sides stay at STEP_START until worker_group_release() */
    bool at_start;
};

/* `params` outlives it. */
void worker_group_init(struct worker_group *group, const struct test *test,
                       const struct params *params, const struct endpoint ends[ENDS]);
/* Takes a zeroed one too. */
void worker_group_clear(struct worker_group *group);

/* On the evidence's routes. */
void worker_group_start(struct worker_group *group, struct fleet *fleet, int64_t number,
                        uint32_t seed);
void worker_group_release(struct worker_group *group);
bool worker_group_is_running(const struct worker_group *group);

/* The number of the group that an agent's message is about, or -1. */
int64_t worker_group_number_in(const cJSON *message);
/* Ignores a message that is not about one of its running workers on that host. */
void worker_group_receive(struct worker_group *group, const struct host *host,
                          const cJSON *message);
void worker_group_lose_host(struct worker_group *group, const struct host *host);
/* Called every second or so. It acts on interruptions, and enforces the outermost deadline: it
 * returns a host whose agent should have ended its worker by now, or NULL. */
const struct host *worker_group_check(struct worker_group *group);
