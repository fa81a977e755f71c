/* Tells fault isolation of one result, or of one retest. */
#pragma once

#include "controller/run_state.h"

/* What is known of a result beside its own members. */
struct trial_facts {
    bool only_slow;         /* it failed for nothing but its speed */
    bool local_fault;       /* an endpoint reported one, and has been added to the suspects */
    bool unjudged;          /* it failed only since a bound could not be measured */
    bool under_load;        /* it is slow under its case's load, and was fast alone */
    bool replaces_result;   /* it is a retest beside a link that has failed its pair */
    bool was_slow_in_round; /* and it is the result of running that pair again */
    bool lacks_retest;      /* it is slow, and should have been run alone, but was not */
    bool is_retest;         /* of fault isolation, so it is not journalled */
    bool was_slow_alone;    /* a retest that was slow, and was again with no other traffic */
};

void result_trial_note(struct run_state *run, const struct pair *pair, const struct result *result,
                       struct trial_facts facts);
/* Whether its ports counted retransmissions that lost packets must have caused. */
bool result_trial_shows_loss(const struct result *result);
