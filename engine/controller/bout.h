/* One job's workers, those of a case or of a probe: it starts them, relays what they say to each
 * other, and stops the rest at the first failure. */
#pragma once

#include "controller/fleet.h"
#include "diagnosis/evidence.h"
#include "suite/suite.h"

struct bout {
    const struct test *test;
    struct evidence evidence;
    struct fleet *fleet;
    int64_t number; /* on the wire; no two bouts of a run have the same */
    int64_t moved_at;
    bool *running;
    cJSON **gathering; /* each side's request, while it waits for the others */
    bool holds_start;  /* its sides stay at STEP_START until bout_release() */
    bool at_start;
    /* Opposite a stock program, it answers the one worker's meetings. NULL fails the case. */
    cJSON *(*answer)(void *context, const cJSON *request, struct error *error);
    void *context;
};

/* `params` outlives it. */
void bout_init(struct bout *bout, const struct test *test, const struct params *params,
               const struct endpoint ends[ENDS]);
/* Takes a zeroed one too. */
void bout_clear(struct bout *bout);

/* On the evidence's routes. */
void bout_start(struct bout *bout, struct fleet *fleet, int64_t number, uint32_t seed);
void bout_release(struct bout *bout);
bool bout_is_running(const struct bout *bout);

void bout_hear(struct bout *bout, const struct host *host, const cJSON *message);
void bout_lose(struct bout *bout, const struct host *host);
/* Called every second or so, to act on interruptions. Returns a host whose agent should by now have
 * ended its worker, or NULL: that is the outermost deadline. */
const struct host *bout_patrol(struct bout *bout);
