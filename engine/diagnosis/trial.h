/* A trial is one run of a case on one pair, as fault isolation sees it: a result, or a retest. */
#pragma once

#include "model/flow_result.h"
#include "model/pair.h"

/* Each type has a search of its own, so a failure is never evidence for a fault of another type.
 * Causes that one fault gives by turns, as a lossy port does, are of one type. */
enum failure_type {
    FAILURE_LOSS,
    FAILURE_CORRUPTION,
    FAILURE_SIZE,
    FAILURE_SETUP,
    FAILURE_UNJUDGED, /* a bound could not be measured, or a required case could not run */
    FAILURE_DSCP,
    FAILURE_BOUND, /* a bound under `expect` other than one on speed */
    FAILURE_SPEED,
    FAILURE_UNDER_LOAD, /* too slow under the case's load, and fast enough alone */
    FAILURE_WARNING,    /* it passed with retransmissions or link errors: for the watch list */
    FAILURE_TYPES,
    NO_FAILURE = FAILURE_TYPES,
    NO_EVIDENCE /* an error, a skip, a known failure or a local fault */
};

/* The flows of a trial between routed ports. */
struct trial_flows {
    struct used_labels labels;
    struct flow_results measured;
    bool by_flow;    /* those are its own, and not a probe's */
    bool has_others; /* whose labels are not known */
    uint32_t class;  /* as in a flow's key */
};

struct trial {
    size_t indexes[ENDS];
    enum failure_type type;
    enum cause cause;
    bool is_retest;
    bool shows_warnings; /* most retests are too few and too short to be compared by those */
    int results;         /* how many journalled results it is the failure of */
    /* False for what a healthy fabric does too: a pair that is slow beside others, or a
     * retransmission with no sign of loss. That is evidence, but calls for no suspect. */
    bool needs_suspect;
    bool
        lacks_retest; /* it is slow, and other traffic was not ruled out: that proves no port bad */
    bool is_uneven;   /* one port can carry much less, so a pass says little of the other's speed */
    bool link_errors[ENDS]; /* that end counted some */
    const struct trial_flows
        *flows; /* NULL unless its ports are routed; the log copies a failure's */
};

struct trial_flows *trial_flows_copy(const struct trial_flows *flows) NEVER_NULL;
/* Of a copy, or of NULL. */
void trial_flows_free(const struct trial_flows *flows);

enum failure_type failure_type_of(enum cause cause, bool only_slow);
bool failure_type_is_retested(enum failure_type type);
/* Whether the trial shows that a fault of that type was absent. */
bool trial_passes(const struct trial *trial, enum failure_type type);
/* Whether the cause says only that something went wrong. */
bool cause_is_vague(enum cause cause);
