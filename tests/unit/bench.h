/* The evidence of a made-up case, and the verdict on it. */
#pragma once

#include "unit.h"

#include "diagnosis/verdict.h"

struct bench {
    struct host hosts[ENDS];
    struct params params;
    struct side_report sides[ENDS + 1];
    struct evidence evidence;
    const struct stock *stock; /* if not NULL, the client is that stock program */
    struct verdict verdict;
    struct error error;
};

/* Between a:x:1 and b:x:1, by RoCEv2: ten messages of 100 bytes each way, all of them in order. */
struct bench *good_run(void);
/* Sets `verdict` and `error`. True for a pass. */
bool decide(struct bench *bench);
/* Frees the bench. */
void expect_verdict(struct bench *bench, enum cause cause, const char *part);
