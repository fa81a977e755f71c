#include "controller/bout.h"

#include <string.h>

#include "control/protocol.h"

void bout_init(struct bout *bout, const struct test *test, const struct params *params,
               const struct endpoint ends[ENDS])
{
    size_t sides = 1 + (size_t)params_clients(params);
    *bout = (struct bout){
        .test = test,
        .evidence = {params, test_spec(test, params).shape,
                     xcalloc(sides, sizeof(struct testimony)), (int)sides, .first_side = -1},
        .running = xcalloc(sides, sizeof(bool)),
        .gathering = xcalloc(sides, sizeof(cJSON *)),
    };
    for (int side = 0; side < bout->evidence.side_count; side++) {
        bout->evidence.sides[side].end = ends[side_end(side)];
        outcome_init(&bout->evidence.sides[side].outcome);
    }
}

void bout_clear(struct bout *bout)
{
    for (int side = 0; side < bout->evidence.side_count; side++) {
        outcome_clear(&bout->evidence.sides[side].outcome);
        cJSON_Delete(bout->gathering[side]);
    }
    free(bout->evidence.sides);
    free(bout->running);
    free(bout->gathering);
    *bout = (struct bout){0};
}

static void tell(const struct bout *bout, int side, cJSON *message)
{
    json_put_int(message, "case", bout->number);
    json_put_int(message, "side", side);
    fleet_send(bout->fleet, bout->evidence.sides[side].end.host, message);
}

void bout_start(struct bout *bout, struct fleet *fleet, int64_t number, uint32_t seed)
{
    bout->fleet = fleet;
    bout->number = number;
    bout->moved_at = clock_now();
    bout->evidence.routed = true;
    for (int side = 0; side < bout->evidence.side_count; side++) {
        if (bout->evidence.stock && side != bout->evidence.own_side)
            continue;
        struct job job = {.params = *bout->evidence.params,
                          .seed = seed,
                          .side = side,
                          .route = bout->evidence.routes[side_end(side)]};
        if (bout->evidence.stock)
            job.stock = *bout->evidence.stock;
        snprintf(job.test, sizeof(job.test), "%s", bout->test->name);
        cJSON *message = message_new("start");
        job_to_json(&job, message);
        tell(bout, side, message);
        bout->running[side] = true;
    }
}

bool bout_is_running(const struct bout *bout)
{
    for (int side = 0; side < bout->evidence.side_count; side++)
        if (bout->running[side])
            return true;
    return false;
}

/* Only the first counts. */
static void fail(struct bout *bout, int culprit, const struct error *failure)
{
    if (bout->evidence.first.cause)
        return;
    bout->evidence.first = *failure;
    bout->evidence.first_side = culprit;
    for (int side = 0; side < bout->evidence.side_count; side++)
        if (bout->running[side])
            tell(bout, side, message_new("stop"));
}

static void end_side(struct bout *bout, int side, const struct error *death)
{
    bout->running[side] = false;
    if (death->cause) {
        bout->evidence.sides[side].death = *death;
        fail(bout, side, death);
    }
}

static void answer_all(struct bout *bout)
{
    char step[64];
    JSON_COPY_TEXT(step, bout->gathering[SIDE_SERVER], "step");
    cJSON *answer = message_new("gathered"),
          *values = json_put(answer, "values", cJSON_CreateArray());
    for (int side = 0; side < bout->evidence.side_count; side++) {
        struct error error;
        if (!json_is(bout->gathering[side], "step", step)) {
            error_set(&error, CAUSE_WORKER_CRASHED,
                      "the sides are out of step: one is at '%s' and one at '%s'", step,
                      json_text(bout->gathering[side], "step"));
            fail(bout, -1, &error);
        }
        cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(bout->gathering[side], "value");
        json_push(values, value ? value : cJSON_CreateNull());
        cJSON_Delete(bout->gathering[side]);
        bout->gathering[side] = NULL;
    }
    for (int side = 0; side < bout->evidence.side_count && !bout->evidence.first.cause; side++)
        tell(bout, side, cJSON_Duplicate(answer, true));
    cJSON_Delete(answer);
}

static void gather(struct bout *bout, int arriving, const cJSON *request)
{
    cJSON_Delete(bout->gathering[arriving]);
    bout->gathering[arriving] = cJSON_Duplicate(request, true);
    for (int side = 0; side < bout->evidence.side_count; side++)
        if (!bout->gathering[side] || bout->evidence.first.cause)
            return;
    bout->at_start = bout->holds_start && json_is(request, "step", STEP_START);
    if (!bout->at_start)
        answer_all(bout);
}

static void answer_alone(struct bout *bout, int side, const cJSON *request)
{
    struct error error;
    cJSON *value = bout->answer(bout->context, request, &error);
    if (!value) {
        fail(bout, -1, &error);
        return;
    }
    cJSON *answer = message_new("gathered");
    json_push(json_put(answer, "values", cJSON_CreateArray()), value);
    tell(bout, side, answer);
}

void bout_release(struct bout *bout)
{
    if (bout->at_start && !bout->evidence.first.cause) {
        bout->moved_at = clock_now();
        answer_all(bout);
    }
    bout->holds_start = bout->at_start = false;
}

static void hear(struct bout *bout, int side, const cJSON *message)
{
    struct testimony *testimony = &bout->evidence.sides[side];
    struct error error;
    bout->moved_at = clock_now();
    if (json_is(message, "type", "gather")) {
        (bout->answer ? answer_alone : gather)(bout, side, message);
    } else if (json_is(message, "type", "progress")) {
        for (int other = 0; other < bout->evidence.side_count; other++)
            if (other != side && bout->gathering[other])
                tell(bout, other, message_new("progress"));
    } else if (json_is(message, "type", "failed")) {
        json_error(message, &testimony->outcome.error);
        fail(bout, side, &testimony->outcome.error);
    } else if (json_is(message, "type", "report")) {
        outcome_from_json(&testimony->outcome, message);
        testimony->reported = true;
    } else if (json_is(message, "type", "ended")) {
        json_error(message, &error);
        if (!error.cause && !testimony->reported)
            error_set(&error, CAUSE_WORKER_CRASHED, "the worker ended without a report");
        end_side(bout, side, &error);
    }
}

void bout_hear(struct bout *bout, const struct host *host, const cJSON *message)
{
    int64_t side = json_int(message, "side", -1);
    if (json_int(message, "case", -1) == bout->number && side >= 0 &&
        side < bout->evidence.side_count && bout->running[side] &&
        bout->evidence.sides[side].end.host == host)
        hear(bout, (int)side, message);
}

void bout_lose(struct bout *bout, const struct host *host)
{
    struct error death;
    trouble_to_error(&host->trouble, &death);
    for (int side = 0; side < bout->evidence.side_count; side++)
        if (bout->running[side] && bout->evidence.sides[side].end.host == host)
            end_side(bout, side, &death);
}

const struct host *bout_patrol(struct bout *bout)
{
    if (!bout_is_running(bout))
        return NULL;
    if (bout->fleet->interruptions)
        fail(bout, -1, &(struct error){CAUSE_INTERRUPTED, .message = "the run was interrupted"});
    /* It waits for other bouts, which have deadlines of their own. */
    for (int side = 0;
         bout->at_start && !bout->evidence.first.cause && side < bout->evidence.side_count;
         side++) {
        bout->moved_at = clock_now();
        tell(bout, side, message_new("progress"));
    }
    bool overdue =
        clock_now() - bout->moved_at > bout->evidence.params->value[PARAM_TIMEOUT] + 3 * GRACE;
    for (int side = 0; side < bout->evidence.side_count; side++) {
        if (bout->fleet->interruptions > 1)
            bout->running[side] = false;
        else if (bout->running[side] && overdue)
            return bout->evidence.sides[side].end.host;
    }
    return NULL;
}
