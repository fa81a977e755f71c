#include "controller/worker_group.h"

#include <string.h>

#include "control/protocol.h"

void worker_group_init(struct worker_group *worker_group, const struct test *test,
                       const struct params *params, const struct endpoint ends[ENDS])
{
    size_t sides = 1 + (size_t)params_clients(params);
    *worker_group = (struct worker_group){
        .test = test,
        .evidence = {params, test_spec(test, params).shape,
                     xcalloc(sides, sizeof(struct side_report)), (int)sides, .failed_side = -1},
        .running = xcalloc(sides, sizeof(bool)),
        .gathering = xcalloc(sides, sizeof(cJSON *)),
    };
    for (int side = 0; side < worker_group->evidence.side_count; side++) {
        worker_group->evidence.sides[side].end = ends[side_end(side)];
    }
}

void worker_group_clear(struct worker_group *worker_group)
{
    for (int side = 0; side < worker_group->evidence.side_count; side++) {
        outcome_clear(&worker_group->evidence.sides[side].outcome);
        cJSON_Delete(worker_group->gathering[side]);
    }
    free(worker_group->evidence.sides);
    free(worker_group->running);
    free(worker_group->gathering);
    *worker_group = (struct worker_group){0};
}

static void tell(const struct worker_group *worker_group, int side, cJSON *message)
{
    json_put_int(message, "case", worker_group->number);
    json_put_int(message, "side", side);
    fleet_send(worker_group->fleet, worker_group->evidence.sides[side].end.host, message);
}

void worker_group_start(struct worker_group *worker_group, struct fleet *fleet, int64_t number,
                        uint32_t seed)
{
    worker_group->fleet = fleet;
    worker_group->number = number;
    worker_group->progress_at = clock_now();
    worker_group->evidence.routed = true;
    for (int side = 0; side < worker_group->evidence.side_count; side++) {
        if (worker_group->evidence.stock && side != worker_group->evidence.own_side)
            continue;
        struct worker_job job = {.params = *worker_group->evidence.params,
                                 .seed = seed,
                                 .side = side,
                                 .route = worker_group->evidence.routes[side_end(side)]};
        if (worker_group->evidence.stock)
            job.stock = *worker_group->evidence.stock;
        snprintf(job.test, sizeof(job.test), "%s", worker_group->test->name);
        cJSON *message = message_new("start");
        worker_job_to_json(&job, message);
        tell(worker_group, side, message);
        worker_group->running[side] = true;
    }
}

bool worker_group_is_running(const struct worker_group *worker_group)
{
    for (int side = 0; side < worker_group->evidence.side_count; side++)
        if (worker_group->running[side])
            return true;
    return false;
}

/* Only the first counts. */
static void fail(struct worker_group *worker_group, int culprit, const struct error *failure)
{
    if (worker_group->evidence.first.cause)
        return;
    worker_group->evidence.first = *failure;
    worker_group->evidence.failed_side = culprit;
    for (int side = 0; side < worker_group->evidence.side_count; side++)
        if (worker_group->running[side])
            tell(worker_group, side, message_new("stop"));
}

static void end_side(struct worker_group *worker_group, int side, const struct error *death)
{
    worker_group->running[side] = false;
    if (death->cause) {
        worker_group->evidence.sides[side].death = *death;
        fail(worker_group, side, death);
    }
}

static void answer_all(struct worker_group *worker_group)
{
    char step[64];
    JSON_COPY_TEXT(step, worker_group->gathering[SIDE_SERVER], "step");
    cJSON *answer = message_new("gathered"),
          *values = json_put(answer, "values", cJSON_CreateArray());
    for (int side = 0; side < worker_group->evidence.side_count; side++) {
        struct error error;
        if (!json_is(worker_group->gathering[side], "step", step)) {
            error_set(&error, CAUSE_WORKER_CRASHED,
                      "the sides are out of step: one is at '%s' and one at '%s'", step,
                      json_text(worker_group->gathering[side], "step"));
            fail(worker_group, -1, &error);
        }
        cJSON *value =
            cJSON_DetachItemFromObjectCaseSensitive(worker_group->gathering[side], "value");
        json_push(values, value ? value : cJSON_CreateNull());
        cJSON_Delete(worker_group->gathering[side]);
        worker_group->gathering[side] = NULL;
    }
    for (int side = 0;
         side < worker_group->evidence.side_count && !worker_group->evidence.first.cause; side++)
        tell(worker_group, side, cJSON_Duplicate(answer, true));
    cJSON_Delete(answer);
}

static void gather(struct worker_group *worker_group, int arriving, const cJSON *request)
{
    cJSON_Delete(worker_group->gathering[arriving]);
    worker_group->gathering[arriving] = cJSON_Duplicate(request, true);
    for (int side = 0; side < worker_group->evidence.side_count; side++)
        if (!worker_group->gathering[side] || worker_group->evidence.first.cause)
            return;
    worker_group->at_start = worker_group->holds_start && json_is(request, "step", STEP_START);
    if (!worker_group->at_start)
        answer_all(worker_group);
}

static void answer_alone(struct worker_group *worker_group, int side, const cJSON *request)
{
    struct error error;
    cJSON *value = worker_group->answer(worker_group->context, request, &error);
    if (!value) {
        fail(worker_group, -1, &error);
        return;
    }
    cJSON *answer = message_new("gathered");
    json_push(json_put(answer, "values", cJSON_CreateArray()), value);
    tell(worker_group, side, answer);
}

void worker_group_release(struct worker_group *worker_group)
{
    if (worker_group->at_start && !worker_group->evidence.first.cause) {
        worker_group->progress_at = clock_now();
        answer_all(worker_group);
    }
    worker_group->holds_start = worker_group->at_start = false;
}

static void hear(struct worker_group *worker_group, int side, const cJSON *message)
{
    struct side_report *side_report = &worker_group->evidence.sides[side];
    struct error error;
    worker_group->progress_at = clock_now();
    if (json_is(message, "type", "gather")) {
        (worker_group->answer ? answer_alone : gather)(worker_group, side, message);
    } else if (json_is(message, "type", "progress")) {
        for (int other = 0; other < worker_group->evidence.side_count; other++)
            if (other != side && worker_group->gathering[other])
                tell(worker_group, other, message_new("progress"));
    } else if (json_is(message, "type", "failed")) {
        json_error(message, &side_report->outcome.error);
        fail(worker_group, side, &side_report->outcome.error);
    } else if (json_is(message, "type", "report")) {
        outcome_from_json(&side_report->outcome, message);
        side_report->reported = true;
    } else if (json_is(message, "type", "ended")) {
        json_error(message, &error);
        if (!error.cause && !side_report->reported)
            error_set(&error, CAUSE_WORKER_CRASHED, "the worker ended without a report");
        end_side(worker_group, side, &error);
    }
}

void worker_group_hear(struct worker_group *worker_group, const struct host *host,
                       const cJSON *message)
{
    int64_t side = json_int(message, "side", -1);
    if (json_int(message, "case", -1) == worker_group->number && side >= 0 &&
        side < worker_group->evidence.side_count && worker_group->running[side] &&
        worker_group->evidence.sides[side].end.host == host)
        hear(worker_group, (int)side, message);
}

void worker_group_lose(struct worker_group *worker_group, const struct host *host)
{
    struct error death;
    stored_error_load(&host->problem, &death);
    for (int side = 0; side < worker_group->evidence.side_count; side++)
        if (worker_group->running[side] && worker_group->evidence.sides[side].end.host == host)
            end_side(worker_group, side, &death);
}

const struct host *worker_group_patrol(struct worker_group *worker_group)
{
    if (!worker_group_is_running(worker_group))
        return NULL;
    if (worker_group->fleet->interruptions)
        fail(worker_group, -1,
             &(struct error){CAUSE_INTERRUPTED, .message = "the run was interrupted"});
    /* It waits for other bouts, which have deadlines of their own. */
    for (int side = 0; worker_group->at_start && !worker_group->evidence.first.cause &&
                       side < worker_group->evidence.side_count;
         side++) {
        worker_group->progress_at = clock_now();
        tell(worker_group, side, message_new("progress"));
    }
    bool overdue = clock_now() - worker_group->progress_at >
                   worker_group->evidence.params->value[PARAM_TIMEOUT] + 3 * GRACE;
    for (int side = 0; side < worker_group->evidence.side_count; side++) {
        if (worker_group->fleet->interruptions > 1)
            worker_group->running[side] = false;
        else if (worker_group->running[side] && overdue)
            return worker_group->evidence.sides[side].end.host;
    }
    return NULL;
}
