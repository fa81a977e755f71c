/* A pipeline: one side's stream of requests of one operation, on each connection, and the other
 * side's if it posts too. pipeline_open.c sets it up, pipeline.c keeps it full, and
 * pipeline_data.c writes and compares what it carries.
 *
 * Request n uses its side's slot n modulo `window`, and the other side's slot n modulo
 * `target_depth`. A target that must see each message, which is so for sends and for writes under
 * `verify: all`, *attends*: it grants room by notes. Any other target does nothing until the end.
 */
#pragma once

#include "base/histogram.h"
#include "traffic/credits.h"

struct connection_state {
    /* This side's requests. */
    int64_t posted, completed;
    int64_t goal; /* INT64_MAX while a duration lasts */
    /* The other side's. */
    int64_t consumed; /* on a lossy link: one past the latest that came or was written off */
    int64_t arrived;  /* on a lossy link */
    struct arrivals *arrivals; /* likewise */
    int64_t reached;           /* likewise: one past the latest that really came */
    struct credit received_credit, sent_credit;
    bool over;
    uint64_t outgoing, incoming; /* the pattern's streams */
};

struct pipeline {
    const struct side *side;
    const struct shape *shape;
    struct qp_set *qps;
    struct credit_channel *credits; /* NULL unless the target attends */
    bool posts, is_target, lossy;
    size_t size, stride;
    uint32_t connections, window, target_depth;
    uint32_t max_batch;        /* of requests that are posted together */
    struct remote_slot remote; /* the first that this side's requests reach */
    struct connection_state *states;

    uint32_t posting, open; /* pipes with requests to complete; with anything left to do */
    int64_t in_flight;
    int64_t started_at, finished_at; /* of this side's requests */
    struct histogram *round_trips;   /* NULL unless each request is timed */
    int64_t posted_at;
    bool swapped_results; /* the device returns atomics' results in the other byte order */
    char padding[64];     /* so that two threads' pipelines share no cache line */
};

static inline uint32_t pipeline_own_slot(const struct pipeline *pipeline, uint32_t connection,
                                         int64_t sequence)
{
    return connection * pipeline->window + (uint32_t)(sequence % pipeline->window);
}

/* Counted from the first target slot, on either side. */
static inline uint32_t pipeline_target_index(const struct pipeline *pipeline, uint32_t connection,
                                             int64_t sequence)
{
    return connection * pipeline->target_depth + (uint32_t)(sequence % pipeline->target_depth);
}

/* How many requests from that one on lie in a row, on this side and on the other. */
static inline int64_t pipeline_contiguous(const struct pipeline *pipeline, int64_t sequence)
{
    int64_t here = pipeline->window - sequence % pipeline->window,
            there = pipeline->target_depth - sequence % pipeline->target_depth;
    return here < there ? here : there;
}

static inline uint32_t pipeline_first_target(const struct pipeline *pipeline)
{
    return pipeline->posts ? pipeline->connections * pipeline->window : 0;
}

/* Connects, and meets the other side at `step`. It takes its share of the memory of so many
 * `threads`. The pipeline needs pipeline_close() either way. */
bool pipeline_open(struct pipeline *pipeline, struct traffic_context *context, int64_t threads,
                   const char *step, struct error *error);
void pipeline_close(struct pipeline *pipeline);
/* From `started_at`, until this side's requests have completed, and the other's are taken if it
 * attends. */
bool pipeline_run(struct pipeline *pipeline, struct error *error);

/* Writes what must be in the slots before the first request. */
void pipeline_prepare(const struct pipeline *pipeline, uint32_t connection);
/* Writes the data or the operands of the request, and of those that it stands for. */
void pipeline_fill(const struct pipeline *pipeline, struct request *request);
/* Counts this side's next completed requests, and compares what they fetched. */
bool pipeline_check_completed(struct pipeline *pipeline, uint32_t connection, int64_t count,
                              struct error *error);
/* Counts and compares a message of the other side's, and those that it stands for. */
bool pipeline_check_arrival(const struct pipeline *pipeline, const struct completion *arrival,
                            struct error *error);
/* Once the other side has told how many requests it made: compares what is left in the slots. */
bool pipeline_check_slots(const struct pipeline *pipeline, uint32_t connection, int64_t their_count,
                          struct error *error);
