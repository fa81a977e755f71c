/* One case on one pair: its own bout, and then those of the probes that the evidence calls for. */
#pragma once

#include "controller/probe_cache.h"
#include "controller/worker_group.h"
#include "diagnosis/probe_plan.h"
#include "model/pair.h"
#include "plan/plan.h"

/* What the trials of a run share. */
struct run_context {
    struct fleet *fleet;
    uint32_t seed;
    size_t rail_count;
    struct probe_cache probe_cache;
};

enum {
    GROUPS_PER_PAIR = 1 + PROBES
};

struct pair_run {
    const struct test_case *test_case;
    struct pair pair;
    char *id;
    struct params params;    /* the case's, with what its endpoints decide */
    struct worker_group own; /* its evidence is the trial's */
    struct text_list warnings;
    int64_t started_at, duration;
    bool arrived; /* at its round's common start, or out of it */
    bool over;

    struct run_context *run_context;
    int64_t first_number; /* of its bouts */
    struct worker_group probe;
    struct probe_plan probe_plan;
    struct params probe_params;
    int64_t probe_started_at;
};

/* Takes `id`. */
void pair_run_init(struct pair_run *pair_run, const struct test_case *test_case,
                   const struct pair *pair, char *id);
void pair_run_clear(struct pair_run *pair_run);

/* Makes a skip of it if the ports lack only room for this size of a sweep. */
void pair_run_excuse_size(const struct pair_run *pair_run, struct error *refusal);
void pair_run_start(struct pair_run *pair_run, struct run_context *run_context,
                    int64_t first_number);
/* The bout that is running, or that ran last. */
struct worker_group *pair_run_current_group(struct pair_run *pair_run);
/* Once that has ended, starts the next. True, once only, when the evidence is complete. */
bool pair_run_advance(struct pair_run *pair_run);
