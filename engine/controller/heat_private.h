/* What the files that make up a heat share. */
#pragma once

#include "base/histogram.h"
#include "controller/course.h"
#include "controller/waiting.h"
#include "diagnosis/inquest.h"
#include "model/speed.h"

struct heat {
    struct course *course;
    const struct test_case *test_case;
    struct inquest inquest;
    struct waiting_room waiting;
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

static inline bool is_incast(const struct heat *heat)
{
    return heat->test_case->params.value[PARAM_PAIRS] == PAIRS_INCAST;
}

/* Takes the result. One whose end has owned up to it is no matter for the inquest. */
void heat_publish(struct heat *heat, const struct pair *pair, cJSON *result, bool confessed);
/* NULL if the run must stop. The caller deletes the result. */
cJSON *heat_run_alone(struct heat *heat, const struct pair *pair, int64_t baseline);
/* heat_speeds.c */
void heat_judge_the_waiting(struct heat *heat);
