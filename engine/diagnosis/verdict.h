/* From what the sides of a case reported, to whether it passed and why not. */
#pragma once

#include "model/outcome.h"
#include "model/shape.h"

struct testimony {
    struct endpoint end;
    struct outcome outcome;
    bool reported;      /* the outcome is the worker's complete report */
    struct error death; /* why the worker or its agent went, if it did not exit well */
};

struct evidence {
    const struct params *params;
    struct shape shape;
    struct testimony *sides;
    int side_count;
    struct error first; /* the first failure that the controller heard of */
    int first_side;     /* or -1 if it is no one side's */
};

/* True for a pass. */
bool verdict_decide(const struct evidence *evidence, struct error *error);
/* The sides' tallies added up. */
struct tally evidence_total(const struct evidence *evidence);
/* How many messages were sent and did not arrive; UNSET for a case that was cut short. */
int64_t evidence_lost(const struct evidence *evidence);
/* "gpu01:mlx5_3:1 (client 2)" */
struct label evidence_label(const struct evidence *evidence, int side);
/* Those of the side that did the timing. */
const cJSON *evidence_metrics(const struct evidence *evidence);
