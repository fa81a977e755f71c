/* One job's workers, those of a case or of a probe: it starts them, relays what they say to each
 * other, and stops the rest at the first failure. */
#pragma once

#include "controller/fleet.h"
#include "diagnosis/evidence.h"
#include "suite/suite.h"

struct worker_group {
    const struct test *test;
    struct evidence evidence;
    struct fleet *fleet;
    int64_t number; /* on the wire; no two bouts of a run have the same */
    int64_t progress_at;
    bool *running;
    cJSON **gathering; /* each side's request, while it waits for the others */
    bool holds_start;  /* its sides stay at STEP_START until worker_group_release() */
    bool at_start;
    /* Opposite a stock program, it answers the one worker's meetings. NULL fails the case. */
    cJSON *(*answer)(void *context, const cJSON *request, struct error *error);
    void *context;
};

/* `params` outlives it. */
void worker_group_init(struct worker_group *worker_group, const struct test *test,
                       const struct params *params, const struct endpoint ends[ENDS]);
/* Takes a zeroed one too. */
void worker_group_clear(struct worker_group *worker_group);

/* On the evidence's routes. */
void worker_group_start(struct worker_group *worker_group, struct fleet *fleet, int64_t number,
                        uint32_t seed);
void worker_group_release(struct worker_group *worker_group);
bool worker_group_is_running(const struct worker_group *worker_group);

void worker_group_hear(struct worker_group *worker_group, const struct host *host,
                       const cJSON *message);
void worker_group_lose(struct worker_group *worker_group, const struct host *host);
/* Called every second or so, to act on interruptions. Returns a host whose agent should by now have
 * ended its worker, or NULL: that is the outermost deadline. */
const struct host *worker_group_patrol(struct worker_group *worker_group);
