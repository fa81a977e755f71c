#include "traffic/crew.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define LOOK_INTERVAL (100 * MILLISECOND)
/* Odd, so that no two members have one seed. */
#define SEED_STEP UINT32_C(0x9e3779b1)

struct member {
    struct crew *crew;
    struct worker_job job;
    struct outcome outcome;
    struct side side;
    struct rig rig;
    struct heartbeat heartbeat;
    struct error error;
    pthread_t thread;
};

struct crew {
    struct rig *rig;
    size_t size;
    bool (*work)(void *context, size_t member, struct error *error);
    void *context;
    int stop_fd, end_fd;
    atomic_size_t ready; /* they start together */
    _Atomic(struct member *) first_to_fail;
    struct member members[];
};

struct crew *crew_new(struct rig *rig)
{
    size_t size = (size_t)params_threads(&rig->side->job->params);
    struct crew *crew = xcalloc(1, sizeof(*crew) + (size > 1 ? size : 0) * sizeof(*crew->members));
    crew->rig = rig;
    crew->size = size;
    for (size_t i = 0; size > 1 && i < size; i++) {
        struct member *member = &crew->members[i];
        member->crew = crew;
        member->job = *rig->side->job;
        member->job.seed += (uint32_t)i * SEED_STEP;
        member->job.params.value[PARAM_THREADS] = 1;
        if (i > 0)
            member->job.params.value[PARAM_PORT] = UNSET;
        member->side =
            (struct side){&member->job, rig->side->peers, rig->side->watchdog, &member->outcome};
        member->rig = (struct rig){&member->side, rig->spec, link_new(&member->side, &rig->spec),
                                   .next = rig->next};
        rig->next = &member->rig;
    }
    return crew;
}

size_t crew_size(const struct crew *crew)
{
    return crew->size;
}

struct rig *crew_rig(struct crew *crew, size_t member)
{
    return crew->size > 1 ? &crew->members[member].rig : crew->rig;
}

/* The worker has been given a core for each, if the host has so many. */
static void take_core(size_t member)
{
    cpu_set_t allowed, own;
    CPU_ZERO(&own);
    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        return;
    size_t place = member % (size_t)CPU_COUNT(&allowed);
    for (int core = 0; CPU_COUNT(&own) == 0; core++)
        if (CPU_ISSET(core, &allowed) && place-- == 0)
            CPU_SET(core, &own);
    sched_setaffinity(0, sizeof(own), &own);
}

static void *labour(void *context)
{
    struct member *member = context, *nobody = NULL;
    struct crew *crew = member->crew;
    size_t index = (size_t)(member - crew->members);
    take_core(index);
    crew->ready++;
    while (crew->ready < crew->size && !member->heartbeat.stop)
        sched_yield();
    if (!crew->work(crew->context, index, &member->error))
        atomic_compare_exchange_strong(&crew->first_to_fail, &nobody, member);
    eventfd_write(crew->end_fd, 1);
    return NULL;
}

/* Shows their progress as the worker's. False if they are to be stopped. */
static bool supervise(struct crew *crew, struct error *error)
{
    const struct watchdog *watchdog = &crew->rig->side->watchdog;
    for (uint64_t ended = 0, seen = 0; ended < crew->size && !crew->first_to_fail;) {
        struct pollfd fd = {.fd = crew->end_fd, .events = POLLIN};
        eventfd_t more;
        if (!watchdog_poll(watchdog, &fd, 1, clock_now() + LOOK_INTERVAL, true, error) &&
            error->cause != CAUSE_TIMEOUT)
            return false;
        ended += eventfd_read(crew->end_fd, &more) == 0 ? more : 0;
        uint64_t beats = 0;
        for (size_t i = 0; i < crew->size; i++)
            beats += atomic_load(&crew->members[i].heartbeat.beats);
        if (beats != seen && !watchdog_note_progress(watchdog, error))
            return false;
        seen = beats;
    }
    const struct member *failed = crew->first_to_fail;
    if (!failed)
        return true;
    *error = failed->error;
    error_prepend(error, "thread %td: ", failed - crew->members + 1);
    return false;
}

bool crew_run(struct crew *crew, bool (*work)(void *context, size_t member, struct error *error),
              void *context, struct error *error)
{
    if (crew->size == 1)
        return work(context, 0, error);
    const struct watchdog *watchdog = &crew->rig->side->watchdog;
    crew->work = work;
    crew->context = context;
    crew->stop_fd = eventfd(0, EFD_CLOEXEC);
    crew->end_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int status = crew->stop_fd < 0 || crew->end_fd < 0 ? errno : 0;
    size_t started = 0;
    for (; status == 0 && started < crew->size; started += status == 0) {
        struct member *member = &crew->members[started];
        member->side.watchdog =
            (struct watchdog){watchdog->timeout, &member->heartbeat, crew->stop_fd};
        status = pthread_create(&member->thread, NULL, labour, member);
    }
    bool ok = status == 0 ? supervise(crew, error)
                          : FAIL_AS(error, CAUSE_WORKER_CRASHED, "cannot start a thread: %s",
                                    strerror(status));
    eventfd_write(crew->stop_fd, 1);
    for (size_t i = 0; i < started; i++)
        atomic_store(&crew->members[i].heartbeat.stop, true);
    for (size_t i = 0; i < started; i++)
        pthread_join(crew->members[i].thread, NULL);
    for (size_t i = 0; i < crew->size; i++)
        crew->members[i].side.watchdog = *watchdog;
    close(crew->stop_fd);
    close(crew->end_fd);
    return ok;
}

/* The first one's settings and warnings stand for all. */
void crew_report(const struct crew *crew)
{
    struct outcome *outcome = crew->rig->side->outcome;
    cpu_set_t cores;
    if (crew->size == 1)
        return;
    for (const struct member *member = crew->members; member < crew->members + crew->size;
         member++) {
        traffic_counts_add(&outcome->counts, &member->outcome.counts);
        if (!crew->first_to_fail ? member->outcome.symptom : member == crew->first_to_fail)
            outcome->symptom = member->outcome.symptom;
    }
    readings_merge(outcome->applied.of, crew->members->outcome.applied.of, APPLIED_SETTINGS);
    text_list_add_all(&outcome->warnings, &crew->members->outcome.warnings);
    if (sched_getaffinity(0, sizeof(cores), &cores) == 0 && (size_t)CPU_COUNT(&cores) < crew->size)
        text_list_add(&outcome->warnings, "its %zu threads shared %d core%s", crew->size,
                      CPU_COUNT(&cores), PLURAL(CPU_COUNT(&cores)));
}
