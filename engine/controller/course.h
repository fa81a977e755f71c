/* A run that is under way: what its heats share. A heat is one case on all its pairs. */
#pragma once

#include "controller/forecast.h"
#include "controller/round.h"
#include "controller/run.h"
#include "diagnosis/suspects.h"

struct course {
    struct run *run;
    struct court court;
    struct suspects suspects;
    struct forecast forecast;
    int64_t lap;     /* times that the plan has been run */
    bool worked;     /* a case of this lap got as far as its workers */
    int64_t ends_at; /* after the first lap */
    int64_t next_number;
    bool *paired;       /* by seat: it was in a pair of some case */
    bool wants_all;     /* a case's pairs were a pattern's, and not a list */
    bool unwritable;    /* the journal has refused a record */
    struct error error; /* why it must stop */
};

bool course_record(struct course *course, const char *kind, const cJSON *json);
bool course_may_go_on(struct course *course);
/* Runs it, if the journal has room for its results, and clears its trials. */
void course_run_round(struct course *course, struct round *round);
/* Adds `reproduce` and `known_failure`, and journals and shows it. `options` are more words for
 * `reproduce`, each after a space. */
void course_publish(struct course *course, const struct test_case *test_case,
                    const struct pair *pair, cJSON *result, const char *options);

/* heat.c */
void heat_run(struct course *course, const struct test_case *test_case);
