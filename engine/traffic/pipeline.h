/* A pipeline: one side's stream of requests of one operation, on each connection, and the other
 * side's if it posts too. pipeline_open.c sets it up, pipeline.c keeps it full, and
 * pipeline_data.c writes and compares what it carries.
 *
 * Request n uses its side's slot n modulo `window`, and the other side's slot n modulo `room`. A
 * target that must see each message, which is so for sends and for writes under `verify: all`,
 * *attends*: it grants room by notes. Any other target does nothing until the end. */
#pragma once

#include "base/histogram.h"
#include "traffic/notes.h"

struct pipe {
    /* This side's requests. */
    int64_t posted, completed;
    int64_t goal; /* INT64_MAX while a duration lasts */
    /* The other side's. */
    int64_t taken;   /* on a lossy link: one past the latest that came or was written off */
    int64_t arrived; /* on a lossy link */
    struct arrivals *arrivals; /* likewise */
    int64_t reached;           /* likewise: one past the latest that really came */
    struct note heard, told;
    bool over;
    uint64_t outgoing, incoming; /* the pattern's streams */
};

struct pipeline {
    const struct side *side;
    const struct shape *shape;
    struct link *link;
    struct notes *notes; /* NULL unless the target attends */
    bool posts, is_target, lossy;
    size_t size, stride;
    uint32_t connections, window, room;
    uint32_t longest_run;      /* of requests that are posted together */
    struct remote_slot theirs; /* the first that this side's requests reach */
    struct pipe *pipes;

    uint32_t posting, open; /* pipes with requests to complete; with anything left to do */
    int64_t in_flight;
    int64_t started_at, finished_at; /* of this side's requests */
    struct histogram *round_trips;   /* NULL unless each request is timed */
    int64_t posted_at;
    bool swapped_results; /* the device returns atomics' results in the other byte order */
    char apart[64];       /* so that two threads' pipelines share no cache line */
};

static inline uint32_t pipeline_own_slot(const struct pipeline *line, uint32_t connection,
                                         int64_t sequence)
{
    return connection * line->window + (uint32_t)(sequence % line->window);
}

/* Counted from the first target slot, on either side. */
static inline uint32_t pipeline_place(const struct pipeline *line, uint32_t connection,
                                      int64_t sequence)
{
    return connection * line->room + (uint32_t)(sequence % line->room);
}

/* How many requests from that one on lie in a row, on this side and on the other. */
static inline int64_t pipeline_row(const struct pipeline *line, int64_t sequence)
{
    int64_t here = line->window - sequence % line->window,
            there = line->room - sequence % line->room;
    return here < there ? here : there;
}

static inline uint32_t pipeline_first_target(const struct pipeline *line)
{
    return line->posts ? line->connections * line->window : 0;
}

/* Connects, and meets the other side at `step`. It takes its share of the memory of so many
 * `threads`. The pipeline needs pipeline_close() either way. */
bool pipeline_open(struct pipeline *line, struct rig *rig, int64_t threads, const char *step,
                   struct error *error);
void pipeline_close(struct pipeline *line);
/* From `started_at`, until this side's requests have completed, and the other's are taken if it
 * attends. */
bool pipeline_run(struct pipeline *line, struct error *error);

/* Writes what must be in the slots before the first request. */
void pipeline_prepare(const struct pipeline *line, uint32_t connection);
/* Writes the data or the operands of the request, and of those that it stands for. */
void pipeline_fill(const struct pipeline *line, struct request *request);
/* Counts this side's next completed requests, and compares what they fetched. */
bool pipeline_check_own(struct pipeline *line, uint32_t connection, int64_t count,
                        struct error *error);
/* Counts and compares a message of the other side's, and those that it stands for. */
bool pipeline_check_theirs(const struct pipeline *line, const struct completion *arrival,
                           struct error *error);
/* Once the other side has told how many requests it made: compares what is left in the slots. */
bool pipeline_check_remains(const struct pipeline *line, uint32_t connection, int64_t their_count,
                            struct error *error);
