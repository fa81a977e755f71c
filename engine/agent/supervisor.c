#include "agent/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/wait.h>

#include "agent/lookout.h"
#include "agent/placement.h"
#include "agent/worker.h"
#include "base/process.h"
#include "control/protocol.h"

#define TICK (250 * MILLISECOND)
#define PROGRESS_INTERVAL SECOND
/* A process that SIGKILL has not ended by then is stuck in the kernel. */
#define KILL_PATIENCE SECOND

struct ward {
    LIST_ENTRY(ward) others;
    struct supervisor *supervisor;
    int64_t case_number;
    struct job job;
    pid_t pid;               /* 0 once reaped */
    struct channel *channel; /* NULL once closed */
    cpu_set_t cores;         /* that it is pinned to; may be none */
    struct pulse *pulse;     /* NULL if it was refused */
    uint_fast64_t beats;
    int64_t moved_at, told_at, killed_at;
    bool waiting; /* for the other sides, so its stillness is not its own */
    bool announced;
    bool looking; /* the announcement waits for the state of its port */
    struct error error;
};

struct supervisor {
    struct event_base *loop;
    struct channel *controller;
    LIST_HEAD(, ward) wards;
    struct lookouts *lookouts;
    struct event *tick, *death;
};

static void tell_controller(const struct ward *ward, cJSON *message)
{
    json_put_int(message, "case", ward->case_number);
    json_put_int(message, "side", ward->job.side);
    channel_send(ward->supervisor->controller, message);
}

static void tell_end(const struct ward *ward)
{
    cJSON *ended = message_new("ended");
    json_put_error(ended, &ward->error);
    tell_controller(ward, ended);
}

static void bury_if_dead(struct ward *ward);

static void on_port_state(void *context, const struct error *down)
{
    struct ward *ward = context;
    if (down) {
        ward->error.cause = down->cause;
        error_prepend(&ward->error, "%s; ", down->message);
    }
    ward->looking = false;
    tell_end(ward);
    bury_if_dead(ward);
}

/* A port that is down may be what holds a worker: soft-RoCE does not let go of a queue pair for
 * 50 s while the interface has one of its packets still to send. */
static void announce_end(struct ward *ward)
{
    if (ward->announced)
        return;
    ward->announced = true;
    ward->looking = ward->error.cause == CAUSE_WORKER_STUCK &&
                    lookouts_ask(ward->supervisor->lookouts, &ward->job.route, on_port_state, ward);
    if (!ward->looking)
        tell_end(ward);
}

/* A worker has ended once its last words are read and its exit status is known. */
static void bury_if_dead(struct ward *ward)
{
    if (ward->pid > 0 || ward->channel)
        return;
    announce_end(ward);
    if (ward->looking)
        return;
    LIST_REMOVE(ward, others);
    if (ward->pulse)
        munmap(ward->pulse, sizeof(*ward->pulse));
    free(ward);
}

static void on_worker_message(void *context, const cJSON *message)
{
    struct ward *ward = context;
    ward->waiting = json_is(message, "type", "gather") && !atomic_load(&ward->pulse->stop);
    ward->moved_at = clock_now();
    if (!ward->announced)
        tell_controller(ward, cJSON_Duplicate(message, true));
}

static void on_worker_closed(void *context, const char *why)
{
    (void)why;
    struct ward *ward = context;
    channel_free(ward->channel);
    ward->channel = NULL;
    ward->waiting = false;
    bury_if_dead(ward);
}

static void note_exit(struct ward *ward, int status)
{
    if (status != 0 && !ward->error.cause)
        error_set(&ward->error, CAUSE_WORKER_CRASHED, "the worker %s", process_ending(status).text);
    ward->pid = 0;
}

static void on_death(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct supervisor *supervisor = context;
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        /* A lookout has no ward. */
        struct ward *ward;
        LIST_FOREACH (ward, &supervisor->wards, others)
            if (ward->pid == pid)
                note_exit(ward, status);
    }
    for (struct ward *ward = LIST_FIRST(&supervisor->wards), *next; ward; ward = next) {
        next = LIST_NEXT(ward, others);
        bury_if_dead(ward);
    }
}

static void check_on(struct ward *ward, int64_t now)
{
    if (ward->announced)
        return;
    if (ward->killed_at) {
        if (now - ward->killed_at > KILL_PATIENCE) {
            error_append(&ward->error, ", and cannot be killed");
            announce_end(ward);
        }
        return;
    }
    uint_fast64_t beats = atomic_load(&ward->pulse->beats);
    if (beats != ward->beats) {
        ward->beats = beats;
        ward->moved_at = now;
    }
    if (ward->moved_at > ward->told_at && now - ward->told_at >= PROGRESS_INTERVAL) {
        ward->told_at = now;
        tell_controller(ward, message_new("progress"));
    }
    int64_t patience =
        GRACE + (atomic_load(&ward->pulse->stop) ? 0 : ward->job.params.value[PARAM_TIMEOUT]);
    if (ward->pid > 0 && !ward->waiting && now - ward->moved_at > patience) {
        error_set(&ward->error, CAUSE_WORKER_STUCK, "the worker did not move for %s",
                  units_duration(patience).text);
        kill(ward->pid, SIGKILL);
        ward->killed_at = now;
    }
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct supervisor *supervisor = context;
    struct ward *ward;
    LIST_FOREACH (ward, &supervisor->wards, others)
        check_on(ward, clock_now());
}

static void choose_cores(struct ward *ward)
{
    int load[CPU_SETSIZE] = {0};
    const struct ward *other;
    LIST_FOREACH (other, &ward->supervisor->wards, others)
        for (int core = 0; core < CPU_SETSIZE; core++)
            load[core] += CPU_ISSET(core, &other->cores) != 0;
    placement_choose(ward->job.route.device, load, params_threads(&ward->job.params), &ward->cores);
}

static bool launch(struct ward *ward, const cJSON *start, struct error *error)
{
    static const struct channel_handler handler = {on_worker_message, on_worker_closed,
                                                   .heartbeats = false};
    const struct test *test =
        job_from_json(&ward->job, start, error) ? worker_accept(&ward->job, error) : NULL;
    if (!test)
        return false;
    const struct ward *other;
    LIST_FOREACH (other, &ward->supervisor->wards, others)
        if (other->announced && other->pid > 0 &&
            strcmp(other->job.route.device, ward->job.route.device) == 0)
            return FAIL_AS(
                error, CAUSE_WORKER_STUCK,
                "not run: an earlier worker (process %d) is still stuck in this device's driver",
                other->pid);

    void *shared =
        mmap(NULL, sizeof(*ward->pulse), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return FAIL(error, "%s", strerror(errno));
    ward->pulse = shared;
    if (test->pinned)
        choose_cores(ward);
    int fd;
    ward->pid = process_fork_linked("fabcheck-worker", SIGKILL, &fd, error);
    if (ward->pid == 0)
        worker_run(test, &ward->job, fd, ward->pulse, &ward->cores);
    if (ward->pid > 0)
        ward->channel = channel_new(ward->supervisor->loop, fd, NULL, &handler, ward);
    return ward->pid > 0;
}

static void start(struct supervisor *supervisor, const cJSON *message)
{
    struct ward *ward = xcalloc(1, sizeof(*ward));
    ward->supervisor = supervisor;
    ward->case_number = json_int(message, "case", -1);
    ward->moved_at = ward->told_at = clock_now();
    LIST_INSERT_HEAD(&supervisor->wards, ward, others);
    if (launch(ward, message, &ward->error))
        return;
    if (ward->error.cause != CAUSE_WORKER_STUCK) {
        ward->error.cause = CAUSE_WORKER_CRASHED;
        error_prepend(&ward->error, "the worker could not start: ");
    }
    bury_if_dead(ward);
}

/* A worker takes anything on its socket as the order to stop, unless it is waiting for the others.
 */
static void pass_on(struct ward *ward, const cJSON *message)
{
    bool stop = json_is(message, "type", "stop");
    if (!ward->channel || atomic_load(&ward->pulse->stop) || !(stop || ward->waiting))
        return;
    if (stop)
        atomic_store(&ward->pulse->stop, true);
    if (!json_is(message, "type", "progress")) {
        ward->waiting = false;
        ward->moved_at = clock_now();
    }
    channel_forward(ward->channel, message);
}

void supervisor_obey(struct supervisor *supervisor, const cJSON *message)
{
    if (json_is(message, "type", "start")) {
        start(supervisor, message);
        return;
    }
    struct ward *ward;
    LIST_FOREACH (ward, &supervisor->wards, others)
        if (ward->case_number == json_int(message, "case", -1) &&
            ward->job.side == json_int(message, "side", -1))
            pass_on(ward, message);
}

struct supervisor *supervisor_new(struct event_base *loop, struct channel *controller)
{
    struct supervisor *supervisor = xcalloc(1, sizeof(*supervisor));
    struct timeval tick = clock_timeval(TICK);
    supervisor->loop = loop;
    supervisor->controller = controller;
    supervisor->lookouts = lookouts_new(loop);
    supervisor->tick = must(event_new(loop, -1, EV_PERSIST, on_tick, supervisor));
    supervisor->death = must(evsignal_new(loop, SIGCHLD, on_death, supervisor));
    event_add(supervisor->tick, &tick);
    event_add(supervisor->death, NULL);
    return supervisor;
}
