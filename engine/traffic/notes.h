/* Notes: how far each side of a pipeline has come, on each connection. They go over reliable
 * connections of their own, so they take none of the data's receives and are never lost. */
#pragma once

#include "traffic/traffic.h"

/* Counts from the start, so each note outdates the last. */
struct note {
    int64_t completed; /* of its sender's requests */
    int64_t taken;     /* of the other side's, whose slots are free again */
    bool last;         /* `completed` is final */
};

struct notes;

/* Makes the rig's second link, whose side lives in the notes: they last as long as the worker. */
struct notes *notes_open(struct rig *rig, struct error *error);
/* Sends it, unless the connection's queue is full: then `*sent` is false. */
bool notes_tell(struct notes *notes, uint32_t connection, const struct note *note, bool *sent,
                struct error *error);
/* Takes over the rig's watch, which is another while a thread runs it. notes_wait() does too. */
void notes_follow_watch(struct notes *notes);
/* As link_wait(). An arrival's note is put in `*note`. */
bool notes_wait(struct notes *notes, int64_t timeout, struct completion *completion,
                struct note *note, struct error *error);
/* Whether every note has been acknowledged. */
bool notes_are_through(const struct notes *notes);
