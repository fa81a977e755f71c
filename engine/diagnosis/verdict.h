/* From what the sides of a case reported, to whether it passed and why not. */
#pragma once

#include "model/job.h"
#include "model/outcome.h"

struct testimony {
    struct endpoint end;
    struct outcome outcome;
    bool reported;      /* the outcome is the worker's complete report */
    struct error death; /* why the worker or its agent went, if it did not exit well */
};

struct evidence {
    const struct params *params;
    int64_t messages; /* that a complete run delivers */
    struct testimony sides[SIDES];
    struct error first; /* the first failure that the controller heard of */
    int first_side;     /* or -1 if it is no one side's */
};

/* True for a pass. */
bool verdict_decide(const struct evidence *evidence, struct error *error);
/* The sides' tallies added up. */
struct tally evidence_total(const struct evidence *evidence);
