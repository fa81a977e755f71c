/* One case on one pair: its own bout, and then those of the probes that the evidence calls for. */
#pragma once

#include "controller/bout.h"
#include "controller/memo.h"
#include "diagnosis/inquiry.h"
#include "model/pair.h"
#include "plan/plan.h"

/* What the trials of a run share. */
struct court {
    struct fleet *fleet;
    uint32_t seed;
    size_t rail_count;
    struct memo memo;
};

enum {
    BOUTS_PER_TRIAL = 1 + PROBES
};

struct trial {
    const struct test_case *test_case;
    struct pair pair;
    char *id;
    struct params params; /* the case's, with what its endpoints decide */
    struct bout own;      /* its evidence is the trial's */
    cJSON *warnings;
    int64_t started_at, duration;
    bool arrived; /* at its round's common start, or out of it */
    bool over;

    struct court *court;
    int64_t first_number; /* of its bouts */
    struct bout probe;
    struct inquiry inquiry;
    struct params probe_params;
    int64_t probe_started_at;
};

/* Takes `id`. */
void trial_init(struct trial *trial, const struct test_case *test_case, const struct pair *pair,
                char *id);
void trial_clear(struct trial *trial);

/* Makes a skip of it if the ports lack only room for this size of a sweep. */
void trial_excuse_size(const struct trial *trial, struct error *refusal);
void trial_start(struct trial *trial, struct court *court, int64_t first_number);
/* The bout that is running, or that ran last. */
struct bout *trial_bout(struct trial *trial);
/* Once that has ended, starts the next. True, once only, when the evidence is complete. */
bool trial_advance(struct trial *trial);
