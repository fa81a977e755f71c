#include "controller/round.h"

#include <string.h>

#include "control/protocol.h"
#include "diagnosis/endpoint.h"
#include "diagnosis/route.h"

struct referee {
    const struct round *round;
    struct fleet *fleet;
    size_t running;
};

void trial_init(struct trial *trial, const struct test_case *test_case,
                const struct endpoint ends[ENDS], char *id)
{
    *trial = (struct trial){.test_case = test_case, .id = id, .warnings = cJSON_CreateArray()};
    trial->evidence.params = &test_case->params;
    trial->evidence.shape = test_spec(test_case->test, &test_case->params).shape;
    size_t sides = 1 + (size_t)params_clients(&test_case->params);
    trial->evidence.side_count = (int)sides;
    trial->evidence.sides = xcalloc(sides, sizeof(*trial->evidence.sides));
    trial->running = xcalloc(sides, sizeof(*trial->running));
    trial->gathering = xcalloc(sides, sizeof(cJSON *));
    trial->evidence.first_side = -1;
    for (int side = 0; side < trial->evidence.side_count; side++) {
        trial->evidence.sides[side].end = ends[side_end(side)];
        outcome_init(&trial->evidence.sides[side].outcome);
    }
}

void trial_clear(struct trial *trial)
{
    for (int side = 0; side < trial->evidence.side_count; side++) {
        outcome_clear(&trial->evidence.sides[side].outcome);
        cJSON_Delete(trial->gathering[side]);
    }
    cJSON_Delete(trial->warnings);
    free(trial->evidence.sides);
    free(trial->running);
    free(trial->gathering);
    free(trial->id);
}

static void tell(struct referee *referee, const struct trial *trial, int side, cJSON *message)
{
    json_put_int(message, "case", referee->round->first_number + (trial - referee->round->trials));
    json_put_int(message, "side", side);
    fleet_send(referee->fleet, trial->evidence.sides[side].end.host, message);
}

static bool is_running(const struct trial *trial)
{
    for (int side = 0; side < trial->evidence.side_count; side++)
        if (trial->running[side])
            return true;
    return false;
}

/* Only the first counts. */
static void fail(struct referee *referee, struct trial *trial, int culprit,
                 const struct error *failure)
{
    if (trial->evidence.first.cause)
        return;
    trial->evidence.first = *failure;
    trial->evidence.first_side = culprit;
    for (int side = 0; side < trial->evidence.side_count; side++)
        if (trial->running[side])
            tell(referee, trial, side, message_new("stop"));
}

static void end_side(struct referee *referee, struct trial *trial, int side,
                     const struct error *death)
{
    trial->running[side] = false;
    if (death->cause) {
        trial->evidence.sides[side].death = *death;
        fail(referee, trial, side, death);
    }
    if (is_running(trial))
        return;
    trial->duration = clock_now() - trial->started_at;
    referee->running--;
    referee->round->finished(referee->round->context, trial);
}

static void gather(struct referee *referee, struct trial *trial, int arriving, const cJSON *request)
{
    cJSON_Delete(trial->gathering[arriving]);
    trial->gathering[arriving] = cJSON_Duplicate(request, true);
    for (int side = 0; side < trial->evidence.side_count; side++)
        if (!trial->gathering[side] || trial->evidence.first.cause)
            return;

    cJSON *answer = message_new("gathered"),
          *values = json_put(answer, "values", cJSON_CreateArray());
    for (int side = 0; side < trial->evidence.side_count; side++) {
        struct error error;
        if (!json_is(trial->gathering[side], "step", json_text(request, "step"))) {
            error_set(&error, CAUSE_WORKER_CRASHED,
                      "the sides are out of step: one is at '%s' and one at '%s'",
                      json_text(request, "step"), json_text(trial->gathering[side], "step"));
            fail(referee, trial, -1, &error);
        }
        cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(trial->gathering[side], "value");
        json_push(values, value ? value : cJSON_CreateNull());
        cJSON_Delete(trial->gathering[side]);
        trial->gathering[side] = NULL;
    }
    for (int side = 0; side < trial->evidence.side_count && !trial->evidence.first.cause; side++)
        tell(referee, trial, side, cJSON_Duplicate(answer, true));
    cJSON_Delete(answer);
}

static void hear(struct referee *referee, struct trial *trial, int side, const cJSON *message)
{
    struct testimony *testimony = &trial->evidence.sides[side];
    struct error error;
    trial->moved_at = clock_now();
    if (json_is(message, "type", "gather")) {
        gather(referee, trial, side, message);
    } else if (json_is(message, "type", "progress")) {
        for (int other = 0; other < trial->evidence.side_count; other++)
            if (other != side && trial->gathering[other])
                tell(referee, trial, other, message_new("progress"));
    } else if (json_is(message, "type", "failed")) {
        json_error(message, &testimony->outcome.error);
        fail(referee, trial, side, &testimony->outcome.error);
    } else if (json_is(message, "type", "report")) {
        outcome_from_json(&testimony->outcome, message);
        testimony->reported = true;
    } else if (json_is(message, "type", "ended")) {
        json_error(message, &error);
        if (!error.cause && !testimony->reported)
            error_set(&error, CAUSE_WORKER_CRASHED, "the worker ended without a report");
        end_side(referee, trial, side, &error);
    }
}

static void on_message(void *context, const struct host *host, const cJSON *message)
{
    struct referee *referee = context;
    int64_t index = json_int(message, "case", -1) - referee->round->first_number,
            side = json_int(message, "side", -1);
    if (index < 0 || index >= (int64_t)referee->round->count)
        return;
    struct trial *trial = &referee->round->trials[index];
    if (side >= 0 && side < trial->evidence.side_count && trial->running[side] &&
        trial->evidence.sides[side].end.host == host)
        hear(referee, trial, (int)side, message);
}

static void on_lost(void *context, const struct host *host)
{
    struct referee *referee = context;
    struct error death;
    error_set(&death, host->cause, "%s", host->message);
    for (size_t i = 0; i < referee->round->count; i++) {
        struct trial *trial = &referee->round->trials[i];
        for (int side = 0; side < trial->evidence.side_count; side++)
            if (trial->running[side] && trial->evidence.sides[side].end.host == host)
                end_side(referee, trial, side, &death);
    }
}

/* FNV-1a over the id, so that a case has the same payload whichever others are run. */
static uint32_t case_seed(uint32_t run_seed, const char *id)
{
    uint32_t hash = 2166136261U ^ run_seed;
    for (; *id; id++)
        hash = (hash ^ (uint8_t)*id) * 16777619U;
    return hash;
}

/* A fault that is the fabric's outranks one that is only fabcheck's; the message tells of both. */
static bool check_ends(const struct endpoint ends[ENDS], bool needs_rdma, struct error *error)
{
    struct error faults[ENDS] = {{0}};
    for (int end = 0; end < ENDS; end++)
        if (needs_rdma || !endpoint_lacks_rdma(&ends[end]))
            endpoint_check(&ends[end], &faults[end]);
    int worse = !faults[0].cause || (cause_status(faults[0].cause) != STATUS_FAIL &&
                                     cause_status(faults[1].cause) == STATUS_FAIL);
    *error = faults[worse];
    if (faults[!worse].cause && ends[0].host != ends[1].host)
        error_append(error, "; %s", faults[!worse].message);
    return !error->cause;
}

static void start(struct referee *referee, struct trial *trial)
{
    const struct test_case *test_case = trial->test_case;
    const struct endpoint ends[ENDS] = {trial->evidence.sides[0].end, trial->evidence.sides[1].end};
    struct route routes[ENDS];
    trial->started_at = trial->moved_at = clock_now();
    const struct shape *shape = &trial->evidence.shape;
    struct error *failure = &trial->evidence.first;
    if (!check_ends(ends, shape->setup != SETUP_KERNEL, failure) ||
        !route_choose(ends, &test_case->params, shape, routes, trial->warnings, failure)) {
        /* A port need not carry every size of a sweep. */
        if (test_case->swept && failure->cause == CAUSE_MTU_MISMATCH)
            failure->cause = CAUSE_UNSUPPORTED;
        referee->round->finished(referee->round->context, trial);
        return;
    }
    referee->running++;
    for (int side = 0; side < trial->evidence.side_count; side++) {
        struct job job = {.params = test_case->params,
                          .seed = case_seed(referee->round->seed, trial->id),
                          .side = side,
                          .route = routes[side_end(side)]};
        snprintf(job.test, sizeof(job.test), "%s", test_case->test->name);
        cJSON *message = message_new("start");
        job_to_json(&job, message);
        tell(referee, trial, side, message);
        trial->running[side] = true;
    }
}

/* The outermost deadline: by now the agent should have ended the worker itself. */
static void patrol(struct referee *referee, struct trial *trial)
{
    struct error interrupted = {CAUSE_INTERRUPTED, "the run was interrupted"};
    if (referee->fleet->interruptions && is_running(trial))
        fail(referee, trial, -1, &interrupted);
    bool overdue =
        clock_now() - trial->moved_at > trial->test_case->params.value[PARAM_TIMEOUT] + 3 * GRACE;
    for (int side = 0; side < trial->evidence.side_count; side++) {
        if (trial->running[side] && referee->fleet->interruptions > 1)
            end_side(referee, trial, side, &(struct error){0});
        else if (trial->running[side] && overdue)
            fleet_drop(referee->fleet, trial->evidence.sides[side].end.host,
                       "it did not end a worker that was overdue");
    }
}

void round_run(const struct round *round, struct fleet *fleet)
{
    struct referee referee = {round, fleet, 0};
    fleet->listener = (struct fleet_listener){on_message, on_lost, &referee};
    for (size_t i = 0; i < round->count; i++)
        start(&referee, &round->trials[i]);

    int64_t patrolled_at = clock_now();
    for (int interruptions = 0; referee.running > 0;) {
        fleet_step(fleet);
        int64_t now = clock_now();
        if (now - patrolled_at < SECOND && fleet->interruptions == interruptions)
            continue;
        /* If this process was held up, the agents' messages are still unread: they are not late. */
        for (size_t i = 0; i < round->count; i++) {
            if (now - patrolled_at > GRACE)
                round->trials[i].moved_at = now;
            patrol(&referee, &round->trials[i]);
        }
        patrolled_at = now;
        interruptions = fleet->interruptions;
    }
    fleet->listener = (struct fleet_listener){0};
}
