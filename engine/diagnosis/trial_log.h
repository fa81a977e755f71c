/* The trials of the case that is running. Past a limit for each endpoint, results are only
 * counted, so memory does not grow with the pairs. */
#pragma once

#include "diagnosis/trial.h"

struct logged_trial {
    struct trial trial;
    struct stored_error failure; /* only the first few of each endpoint have one */
    bool seen;                   /* by the searches */
    bool is_masked;              /* a link explains it, and its pair has not run without that */
    unsigned tallied;            /* a bit for each failure type whose search has it */
};

/* How one endpoint has done in this case. */
struct endpoint_history {
    int kept, withdrawn, failures, messages;
    size_t last_failure[FAILURE_TYPES]; /* its position in the log */
    unsigned types;                     /* a bit for each type of failure that it was in */
    bool passed_as[ENDS];               /* by role */
    bool took_part;                     /* in a result of the case that was evidence */
    bool has_local_fault;               /* and no trial since that was evidence */
};

struct trial_log {
    struct logged_trial *list;
    size_t count;
    struct endpoint_history *histories; /* by endpoint index */
};

void trial_log_init(struct trial_log *log, size_t endpoint_count);
/* `failure` is read only if the trial failed. */
void trial_log_add(struct trial_log *log, const struct trial *trial, const struct error *failure);
/* Keeps a failure that a link explains from the searches among ports. */
void trial_log_withdraw(struct trial_log *log, struct logged_trial *logged);
void trial_log_clear(struct trial_log *log);
