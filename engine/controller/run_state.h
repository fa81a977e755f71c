/* A run that is under way: what its heats share. A heat is one case on all its pairs. */
#pragma once

#include "controller/eta.h"
#include "controller/round.h"
#include "controller/run.h"
#include "diagnosis/suspects.h"

struct run_state {
    struct run *run;
    struct run_context run_context;
    struct suspects suspects;
    struct eta eta;
    int64_t lap;     /* times that the plan has been run */
    bool worked;     /* a case of this lap got as far as its workers */
    int64_t ends_at; /* after the first lap */
    int64_t next_number;
    bool *paired;       /* by seat: it was in a pair of some case */
    bool wants_all;     /* a case's pairs were a pattern's, and not a list */
    bool unwritable;    /* the journal has refused a record */
    struct error error; /* why it must stop */
};

bool run_state_record(struct run_state *run_state, const char *kind, const cJSON *json);
bool run_state_may_go_on(struct run_state *run_state);
/* Runs it, if the journal has room for its results, and clears its trials. */
void run_state_run_round(struct run_state *run_state, struct round *round);
/* Adds `reproduce` and `known_failure`, and journals and shows it. `options` are more words for
 * `reproduce`, each after a space. */
void run_state_publish(struct run_state *run_state, const struct test_case *test_case,
                       const struct pair *pair, cJSON *result, const char *options);

/* heat.c */
void case_run_all_pairs(struct run_state *run_state, const struct test_case *test_case);
