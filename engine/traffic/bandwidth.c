/* The tests that are one pipeline, from its first request to its figures. */
#include <sys/param.h>

#include "traffic/pipeline.h"
#include "traffic/timing.h"

static cJSON *account_of(const struct pipeline *line)
{
    cJSON *account = cJSON_CreateObject(),
          *counts = json_put(account, "counts", cJSON_CreateArray());
    for (uint32_t i = 0; i < line->connections; i++)
        json_push(counts, cJSON_CreateNumber((double)line->pipes[i].completed));
    json_put_int(account, "elapsed", line->posts ? line->finished_at - line->started_at : 0);
    json_put_int(account, "received", line->side->outcome->tally.received);
    return account;
}

/* Each direction is what its requests delivered, from the first post to the last completion. */
static void report_bandwidth(const struct pipeline *line, const cJSON *theirs)
{
    const struct side *side = line->side;
    const struct tally *tally = &side->outcome->tally;
    bool fetches = shape_fetches(line->shape);
    int64_t by_own = line->lossy ? json_int(theirs, "received", 0)
                     : fetches   ? tally->received
                                 : tally->sent;
    int64_t own = timing_bandwidth(side, by_own, line->finished_at - line->started_at),
            other = timing_bandwidth(side, fetches ? tally->sent : tally->received,
                                     json_int(theirs, "elapsed", 0));
    json_put_int(side->outcome->metrics, "bandwidth_bps", own + other);
    if (!line->shape->one_way)
        json_put_int(side->outcome->metrics, "bandwidth_slower_bps", MIN(own, other));
    json_put_int(side->outcome->metrics, "messages_per_s", (own + other) / 8 / (int64_t)line->size);
}

static bool settle(struct pipeline *line, const cJSON *theirs, struct error *error)
{
    const cJSON *counts = json_array(theirs, "counts"), *count = counts ? counts->child : NULL;
    for (uint32_t i = 0; i < line->connections; i++, count = count->next) {
        if (!count)
            return FAIL(error, "the other side has too few connections");
        if (!pipeline_check_remains(line, i, json_as_int(count, 0), error) ||
            !watch_beat(&line->side->watch, error))
            return false;
    }
    if (line->round_trips)
        timing_report_fetch_latency(line->side, line->round_trips);
    else if (!side_is_server(line->side))
        report_bandwidth(line, theirs);

    struct completion extra;
    return link_wait(line->link, NO_PATIENCE, &extra, error) &&
           (extra.kind == COMPLETED_NOTHING || line->lossy ||
            FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                    "a message arrived after the last one that was sent"));
}

static bool run(struct rig *rig, struct histogram *round_trips, struct error *error)
{
    struct pipeline line;
    cJSON *theirs = NULL;
    bool ok = pipeline_open(&line, rig, error);
    line.round_trips = round_trips;
    ok = ok && pipeline_run(&line, error) &&
         (theirs = side_trade(rig->side, "done", account_of(&line), error)) &&
         settle(&line, theirs, error) && link_finish(rig->link, error);
    cJSON_Delete(theirs);
    pipeline_close(&line);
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
