/* Faults on the lab's wire. One is written KIND[=SHARE][,from=GUEST][,to=GUEST]:
 * "corrupt", "corrupt=5%,from=lab2", "cut,to=lab1". Their chances come from a fixed seed. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum fault_kind {
    FAULT_CORRUPT,
    FAULT_CUT,
    FAULT_KINDS
};

struct fault {
    enum fault_kind kind;
    int64_t share; /* of the frames that it could touch */
    int from, to;  /* guests' numbers; 0 is any */
};

/* Zeroed, it is a clean wire. */
struct faults {
    struct fault list[16];
    size_t count;
    unsigned short random_state[3];
};

/* "none" adds nothing. */
bool faults_add(struct faults *faults, const char *text, int guests, struct error *error);
/* May change the frame. False if it is lost. */
bool faults_apply(struct faults *faults, int from, int to, uint8_t *frame, size_t length);
