/* Runs trials side by side: starts their workers, relays what they say to each other, and stops
 * the rest of a trial at its first failure. */
#pragma once

#include "controller/fleet.h"
#include "diagnosis/verdict.h"
#include "plan/plan.h"

/* One case on one pair. */
struct trial {
    const struct test_case *test_case;
    char *id;
    struct evidence evidence;
    cJSON *warnings;
    int64_t started_at, duration;

    int64_t moved_at;
    bool *running;
    cJSON **gathering; /* each side's request, while it waits for the others */
};

/* Takes `id`. */
void trial_init(struct trial *trial, const struct test_case *test_case,
                const struct endpoint ends[ENDS], char *id);
void trial_clear(struct trial *trial);

struct round {
    struct trial *trials;
    size_t count;
    int64_t first_number; /* on the wire; no two trials of a run have the same */
    uint32_t seed;
    /* Called once for each trial, as soon as its evidence is complete. */
    void (*finished)(void *context, const struct trial *trial);
    void *context;
};

void round_run(const struct round *round, struct fleet *fleet);
