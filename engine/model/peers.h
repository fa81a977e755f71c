/* The other sides of a case, as a worker sees them. */
#pragma once

#include "base/watchdog.h"
#include "model/outcome.h"
#include "model/worker_job.h"

struct peers {
    /* Waits until every side has reached `step`, and returns an array of what each brought, in the
     * order of the sides. It takes `mine`, which may be NULL; the caller deletes the array. It
     * gives up when no side makes progress. */
    cJSON *(*gather)(struct peers *peers, const char *step, cJSON *mine, struct error *error);
};

/* The step of every test after which its traffic starts. The cases of a round leave it together. */
#define STEP_START "ready"
/* The other steps that something but the sides has to know: what stands in for a stock program. */
#define STEP_LISTENING "listening"
#define STEP_BOUND "bound"
#define STEP_ADDRESSES "addresses"
#define STEP_COUNTS "tally"
#define STEP_DONE "done"

/* All that a test has to work with. It owns none of it. */
struct side {
    const struct worker_job *job;
    struct peers *peers;
    struct watchdog watchdog;
    struct outcome *outcome;
};

static inline int64_t side_param(const struct side *side, enum param_id id)
{
    return side->job->params.value[id];
}

static inline bool side_is_server(const struct side *side)
{
    return side->job->side == SIDE_SERVER;
}

static inline bool side_faces_stock(const struct side *side)
{
    return side->job->stock.protocol != STOCK_NONE;
}

/* The cause of a message that is too many, or of the wrong length. A stock program has options of
 * its own. */
static inline enum cause side_mismatch_cause(const struct side *side)
{
    return side_faces_stock(side) ? CAUSE_PEER_MISMATCH : CAUSE_DATA_CORRUPTION;
}

/* A server's wait for a stock client: sleeps until `fd` is readable. */
bool side_await_client(const struct side *side, int fd, int64_t deadline, struct error *error);
/* As gather() above. */
cJSON *side_gather(const struct side *side, const char *step, cJSON *mine, struct error *error);
/* Likewise, but returns only what the server brought, or to the server what its first client did.
 */
cJSON *side_exchange(const struct side *side, const char *step, cJSON *mine, struct error *error);
bool side_barrier(const struct side *side, const char *step, struct error *error);
/* Lowers `*value` to the least that any side brings. */
bool side_agree_on_minimum(const struct side *side, const char *step, int64_t *value,
                           struct error *error);
