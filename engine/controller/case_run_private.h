/* What the files that make up a heat share. */
#pragma once

#include "base/histogram.h"
#include "controller/deferred_results.h"
#include "controller/run_state.h"
#include "diagnosis/fault_isolation.h"
#include "model/speed.h"

struct case_run {
    struct run_state *run_state;
    const struct test_case *test_case;
    struct fault_isolation fault_isolation;
    struct deferred_results waiting;
    bool in_company; /* the running round has several trials */
    struct histogram speeds;
    struct speed peers;         /* their median; 0 until it is known */
    int *slow_alone, *compared; /* by seat */
    int *slow_together;         /* by rail */
    /* Of the trial that ran alone last: */
    cJSON *lone_result;
    bool lone_slow, lone_confessed;
};

static inline bool has_status(const cJSON *result, enum status status)
{
    return json_is(result, "status", status_name(status));
}

static inline bool is_incast(const struct case_run *case_run)
{
    return case_run->test_case->params.value[PARAM_PAIRS] == PAIRS_INCAST;
}

/* Takes the result. One whose end has owned up to it is no matter for the inquest. */
void case_run_publish(struct case_run *case_run, const struct pair *pair, cJSON *result,
                      bool confessed);
/* NULL if the run must stop. The caller deletes the result. */
cJSON *case_run_retest(struct case_run *case_run, const struct pair *pair, int64_t baseline);
/* case_run_speeds.c */
void case_judge_speeds(struct case_run *case_run);
