/* Faults on the lab's wire. One is written KIND[=VALUE] and then its limits, each after a comma:
 * "loss=2%", "corrupt=5%,from=lab2", "cut,guest=lab3". faults_describe() lists them. Each fault
 * draws its chances from a seed of its own. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"
#include "lab/size.h"

enum fault_kind {
    FAULT_LOSS,
    FAULT_DELAY,
    FAULT_RATE,
    FAULT_DUPLICATE,
    FAULT_REORDER,
    FAULT_CORRUPT,
    FAULT_DSCP,
    FAULT_MTU,
    FAULT_BLOCK_RDMA,
    FAULT_BLOCK_CM,
    FAULT_CUT,
    FAULT_KINDS
};

enum frame_class {
    FRAMES_ALL,
    FRAMES_RDMA,
    FRAMES_CM,
    FRAMES_DATA,
    FRAMES_MULTICAST,
    FRAME_CLASSES
};

struct fault {
    enum fault_kind kind;
    int64_t value; /* a share, a time, a rate, a DSCP or a size */
    /* The frames that it touches. */
    struct lab_port from, to, guest; /* guest 0 is any, and so is rail -1 */
    enum frame_class only;
    int dscp; /* -1 is any */
    unsigned short random_state[3];
    int64_t busy_until; /* of a rate */
};

enum {
    MOST_FAULTS = 16
};

/* Zeroed, it is a clean wire. */
struct faults {
    struct fault list[MOST_FAULTS];
    size_t count;
};

/* What the faults do to one frame. Zeroed, it arrives once and at once. */
struct frame_effect {
    bool dropped, doubled;
    int64_t delay;
    const char *why; /* the last fault that touched it, or NULL */
};

/* fault_syntax.c. "none" adds nothing. */
bool faults_add(struct faults *faults, const char *text, struct lab_size size, struct error *error);
void faults_describe(FILE *out);
const char *fault_name(enum fault_kind kind);

/* fault.c. May change the frame. */
void faults_apply(struct faults *faults, struct lab_port from, struct lab_port to, uint8_t *frame,
                  size_t length, struct frame_effect *effect);
