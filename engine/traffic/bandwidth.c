/* The tests that are a pipeline for each thread, from its first request to its figures. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "traffic/crew.h"
#include "traffic/pipeline.h"
#include "traffic/timing.h"

static cJSON *account_of(const struct pipeline *line)
{
    cJSON *account = cJSON_CreateObject(),
          *counts = json_put(account, "counts", cJSON_CreateArray());
    for (uint32_t i = 0; i < line->connections; i++)
        json_push(counts, cJSON_CreateNumber((double)line->pipes[i].completed));
    json_put_int(account, "elapsed", line->posts ? line->finished_at - line->started_at : 0);
    json_put_int(account, "received", line->side->outcome->counts.received);
    return account;
}

enum {
    /* In a row, at any loss that a user would allow. */
    LOST_BEYOND_CHANCE = 16
};

/* What one side's requests delivered, from the first post to the last completion. */
struct direction {
    int64_t messages, elapsed;
};

struct directions {
    struct direction own, other;
};

static void add_directions(struct directions *sum, const struct pipeline *line, const cJSON *theirs)
{
    const struct traffic_counts *counts = &line->side->outcome->counts;
    bool fetches = shape_fetches(line->shape);
    sum->own.messages += line->lossy ? json_int(theirs, "received", 0)
                         : fetches   ? counts->received
                                     : counts->sent;
    sum->own.elapsed = MAX(sum->own.elapsed, line->finished_at - line->started_at);
    sum->other.messages += fetches ? counts->sent : counts->received;
    sum->other.elapsed = MAX(sum->other.elapsed, json_int(theirs, "elapsed", 0));
}

static void report_bandwidth(const struct rig *rig, const struct directions *sum)
{
    const struct side *side = rig->side;
    int64_t own = timing_bandwidth(side, sum->own.messages, sum->own.elapsed),
            other = timing_bandwidth(side, sum->other.messages, sum->other.elapsed);
    metrics_set(&side->outcome->metrics, METRIC_BANDWIDTH, own + other);
    if (!rig->spec.shape.one_way)
        metrics_set(&side->outcome->metrics, METRIC_BANDWIDTH_SLOWER, MIN(own, other));
    metrics_set(&side->outcome->metrics, METRIC_MESSAGES_PER_S,
                (own + other) / 8 / side_param(side, PARAM_SIZE));
}

static bool settle(struct pipeline *line, const cJSON *theirs, struct error *error)
{
    const cJSON *counts = json_array(theirs, "counts"), *count = counts ? counts->child : NULL;
    for (uint32_t i = 0; i < line->connections; i++, count = count->next) {
        if (!count)
            return FAIL(error, "the other side has too few connections");
        if (!pipeline_check_remains(line, i, json_as_int(count, 0), error) ||
            !watchdog_note_progress(&line->side->watchdog, error))
            return false;
    }
    struct completion extra;
    return link_wait(line->link, NO_TIMEOUT, &extra, error) &&
           (extra.kind == COMPLETED_NOTHING || line->lossy ||
            FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                    "a message arrived after the last one that was sent"));
}

static bool run_one(void *lines, size_t member, struct error *error)
{
    struct pipeline *line = (struct pipeline *)lines + member;
    line->started_at = clock_now();
    return pipeline_run(line, error);
}

/* The threads' figure is of the time from the first one's start. */
static void align_starts(struct pipeline *lines, size_t count)
{
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        first = MIN(first, lines[i].started_at);
    for (size_t i = 0; i < count; i++)
        lines[i].started_at = first;
}

/* To miss more than its room, a connection must lose all in flight, and again after the stall. */
static bool fell_silent(const struct pipeline *line, const struct pipe *pipe)
{
    int64_t missed = pipe->heard.completed - pipe->reached;
    return pipe->reached > 0 && missed > line->room && missed >= LOST_BEYOND_CHANCE;
}

/* A dead connection gets little room, so its share of the loss would be tiny. If none ever
 * delivers, the controller asks why. */
static bool check_all_alive(const struct pipeline *lines, size_t count, struct error *error)
{
    size_t all = count * lines->connections, reached = 0;
    for (size_t i = 0; i < all; i++) {
        const struct pipeline *line = &lines[i / lines->connections];
        const struct pipe *pipe = &line->pipes[i % lines->connections];
        if (fell_silent(line, pipe))
            return FAIL_AS(error, CAUSE_PACKET_LOSS,
                           "nothing arrived on connection %zu after message %" PRId64
                           " of %" PRId64,
                           i + 1, pipe->reached, pipe->heard.completed);
        reached += pipe->reached > 0;
    }
    return reached == 0 || reached == all ||
           FAIL_AS(error, CAUSE_PACKET_LOSS, "nothing arrived on %zu of its %zu connections",
                   all - reached, all);
}

static bool finish_one(struct pipeline *line, struct directions *sum, struct error *error)
{
    cJSON *theirs = side_exchange(line->side, STEP_DONE, account_of(line), error);
    bool ok = theirs && settle(line, theirs, error) && link_finish(line->link, error);
    add_directions(sum, line, theirs);
    cJSON_Delete(theirs);
    return ok;
}

static bool run(struct rig *rig, struct histogram *round_trips, struct error *error)
{
    struct crew *crew = crew_new(rig);
    size_t count = crew_size(crew);
    struct pipeline *lines = xcalloc(count, sizeof(*lines));
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = pipeline_open(&lines[i], crew_rig(crew, i), (int64_t)count,
                           i + 1 < count ? "thread ready" : STEP_START, error);
    lines->round_trips = round_trips;
    ok = ok && crew_run(crew, run_one, lines, error) && check_all_alive(lines, count, error);
    align_starts(lines, count);

    struct directions sum = {0};
    for (size_t i = 0; i < count; i++) {
        ok = ok && finish_one(&lines[i], &sum, error);
        pipeline_close(&lines[i]);
    }
    crew_report(crew);
    if (ok && round_trips)
        timing_report_fetch_latency(rig->side, round_trips);
    else if (ok && !side_is_server(rig->side))
        report_bandwidth(rig, &sum);
    free(lines);
    return ok;
}

static bool run_for_bandwidth(struct rig *rig, struct error *error)
{
    return run(rig, NULL, error);
}

static bool run_for_latency(struct rig *rig, struct error *error)
{
    struct histogram *round_trips = xcalloc(1, sizeof(*round_trips));
    bool ok = run(rig, round_trips, error);
    free(round_trips);
    return ok;
}

const struct traffic traffic_bandwidth = {run_for_bandwidth, .measures = MEASURES_BANDWIDTH};
const struct traffic traffic_fetch_latency = {run_for_latency, .measures = MEASURES_LATENCY};
