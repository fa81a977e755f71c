#include "agent/worker.h"

#include <sched.h>
#include <unistd.h>

#include "control/frame.h"
#include "control/protocol.h"
#include "stock/peers.h"

struct relay {
    struct peers peers; /* first, so that one points to the other */
    int fd;
    int64_t timeout;
    bool stopped;
};

struct worker {
    struct side side; /* first, likewise */
    struct worker_job job;
    struct relay relay;
    struct stock_peers stock;
};

/* NULL after an order to stop, too. News of the other sides' progress renews the deadline. */
static cJSON *await_answer(struct relay *relay, struct error *error)
{
    for (;;) {
        cJSON *message = frame_receive(relay->fd, clock_now() + relay->timeout, error);
        if (!message || json_is(message, "type", "gathered"))
            return message;
        relay->stopped = json_is(message, "type", "stop");
        cJSON_Delete(message);
        if (relay->stopped) {
            error_set(error, CAUSE_INTERRUPTED, "stopped");
            return NULL;
        }
    }
}

static cJSON *gather(struct peers *peers, const char *step, cJSON *mine, struct error *error)
{
    struct relay *relay = (struct relay *)peers;
    cJSON *request = message_new("gather");
    json_put_text(request, "step", step);
    json_put(request, "value", mine ? mine : cJSON_CreateNull());
    cJSON *answer = frame_send(relay->fd, request, error) ? await_answer(relay, error) : NULL;
    if (!answer) {
        error_note_wait(error, "the other side to reach '%s'", step);
        return NULL;
    }
    cJSON *values = cJSON_DetachItemFromObjectCaseSensitive(answer, "values");
    cJSON_Delete(answer);
    return values ? values : cJSON_CreateArray();
}

/* Tells of the failure, and keeps everything standing until the controller has heard. */
static void on_failure(const struct side *side)
{
    struct relay *relay = &((struct worker *)side)->relay;
    struct error error;
    cJSON *failed = message_new("failed");
    json_put_error(failed, &side->outcome->error);
    relay->timeout = GRACE / 2;
    if (frame_send(relay->fd, failed, &error) && !relay->stopped)
        cJSON_Delete(await_answer(relay, &error));
}

const struct test *worker_accept(const struct worker_job *job, struct error *error)
{
    const struct test *test = suite_find_probe(job->test);
    if (!test)
        test = suite_require(job->test, error);
    if (!test || test_check(test, &job->params, error))
        return test;
    error_prepend(error, "the controller and this agent disagree on %s: ", test->name);
    return NULL;
}

/* Before anything is allocated, so that its memory is near too. */
static void pin(const cpu_set_t *cores, struct outcome *outcome)
{
    if (CPU_COUNT(cores) > 0 && sched_setaffinity(0, sizeof(*cores), cores) == 0)
        applied_set(&outcome->applied, APPLIED_CPU, sched_getcpu());
}

void worker_run(const struct test *test, const struct worker_job *job, int fd,
                struct heartbeat *heartbeat, const cpu_set_t *cores)
{
    int64_t timeout = job->params.value[PARAM_TIMEOUT];
    struct worker worker = {.job = *job,
                            .relay = {.peers = {gather}, .fd = fd, .timeout = timeout + 2 * GRACE}};
    struct outcome outcome = {0};
    pin(cores, &outcome);
    worker.side =
        (struct side){&worker.job, &worker.relay.peers, {timeout, heartbeat, fd}, &outcome};
    if (side_faces_stock(&worker.side)) {
        stock_peers_init(&worker.stock, &worker.side, &worker.job, &worker.relay.peers);
        worker.side.peers = &worker.stock.peers;
    }
    test_run(test, &worker.side, on_failure);

    cJSON *report = message_new("report");
    outcome_to_json(&outcome, report);
    _exit(frame_send(fd, report, &(struct error){0}) ? 0 : 1);
}
