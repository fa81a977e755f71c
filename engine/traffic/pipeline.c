/* Keeping a pipeline full. */
#include "traffic/pipeline.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "traffic/payload.h"

/* While two links are watched, the wait on the likelier one grows from the first to the second. */
#define SHORTEST_WAIT (10 * MICROSECOND)
#define LONGEST_WAIT (4 * MILLISECOND)
/* On a lossy link, how long what was sent is waited for: to go on, and to end. */
#define STALL_TIMEOUT (100 * MILLISECOND)
#define LAST_TIMEOUT SECOND

enum {
    /* As perftest has it. */
    LARGEST_QUIET = 8192,
    COMPLETIONS_PER_TURN = 32
};

static int64_t credit_of(const struct pipeline *line, const struct pipe *pipe)
{
    return line->notes ? pipe->heard.taken + line->room : INT64_MAX;
}

/* The last of a run is signalled, so nothing is ever left waiting for a completion. */
static bool feed(struct pipeline *line, uint32_t connection, struct error *error)
{
    struct pipe *pipe = &line->pipes[connection];
    int64_t limit = MIN(MIN(pipe->goal, pipe->completed + line->window), credit_of(line, pipe));
    while (pipe->posted < limit) {
        int64_t count =
            MIN(MIN(limit - pipe->posted, line->longest_run), pipeline_row(line, pipe->posted));
        /* Else the runs that a ring's end has cut would stay short, and be cut again. */
        if (count == limit - pipe->posted && count < line->longest_run && limit < pipe->goal &&
            pipe->posted - pipe->completed > line->window / 2)
            break;
        struct request request = {line->shape->operation,
                                  connection,
                                  pipeline_own_slot(line, connection, pipe->posted),
                                  (uint32_t)line->size,
                                  pipe->posted,
                                  link_remote_slot(line->link, line->theirs,
                                                   pipeline_place(line, connection, pipe->posted)),
                                  .more = (uint32_t)count - 1,
                                  .quiet = line->size <= LARGEST_QUIET};
        pipeline_fill(line, &request);
        pipe->posted += count;
        line->in_flight += count;
        if (line->round_trips)
            line->posted_at = clock_now();
        if (!link_post(line->link, &request, error))
            return false;
    }
    return true;
}

static bool tell_if_due(const struct pipeline *line, uint32_t connection, struct error *error)
{
    struct pipe *pipe = &line->pipes[connection];
    struct note note = {pipe->completed, pipe->taken, line->posts && pipe->completed == pipe->goal};
    int64_t step = howmany(line->room, 4), news = note.completed - pipe->told.completed;
    /* A reliable send announces itself. */
    bool due = note.last != pipe->told.last ||
               (!pipe->heard.last && note.taken - pipe->told.taken >= step) ||
               (line->shape->operation == OPERATION_WRITE && news >= step) ||
               ((line->lossy || line->shape->operation == OPERATION_WRITE) && news > 0 &&
                note.completed == credit_of(line, pipe));
    bool sent = false;
    if (due && !notes_tell(line->notes, connection, &note, &sent, error))
        return false;
    if (sent)
        pipe->told = note;
    return true;
}

static bool is_over(const struct pipeline *line, const struct pipe *pipe)
{
    if (pipe->completed < pipe->goal)
        return false;
    return !line->notes ||
           (pipe->told.last == line->posts &&
            (!line->is_target || (pipe->heard.last && (line->lossy ? pipe->arrived : pipe->taken) >=
                                                          pipe->heard.completed)));
}

/* After anything has happened on a connection. */
static bool attend(struct pipeline *line, uint32_t connection, struct error *error)
{
    struct pipe *pipe = &line->pipes[connection];
    if (!feed(line, connection, error) || (line->notes && !tell_if_due(line, connection, error)))
        return false;
    if (!pipe->over && is_over(line, pipe)) {
        pipe->over = true;
        line->open--;
    }
    return true;
}

static bool take_own(struct pipeline *line, const struct completion *done, struct error *error)
{
    struct pipe *pipe = &line->pipes[done->connection];
    if (line->round_trips)
        histogram_add(line->round_trips, clock_now() - line->posted_at);
    if (pipe->goal == INT64_MAX &&
        clock_now() - line->started_at >= side_param(line->side, PARAM_DURATION))
        pipe->goal = pipe->posted;
    int64_t count = 1 + (done->slot + line->window -
                         pipeline_own_slot(line, done->connection, pipe->completed)) %
                            line->window;
    if (pipe->completed + count > pipe->posted)
        return FAIL(error, "the device completed a request that was never posted");
    line->in_flight -= count;
    if (pipe->completed + count == pipe->goal && --line->posting == 0)
        line->finished_at = clock_now();
    return pipeline_check_own(line, done->connection, count, error);
}

/* Only the low bits of a message's number travel. One that has no credit is a stranger's. */
static bool take_lossy(struct pipeline *line, struct completion *arrival, struct error *error)
{
    struct pipe *pipe = &line->pipes[arrival->connection];
    arrival->sequence =
        pipe->taken + (int32_t)((uint32_t)arrival->sequence - (uint32_t)pipe->taken);
    if (arrival->sequence < MAX(pipe->taken - ARRIVALS_REMEMBERED, 0) ||
        arrival->sequence >= pipe->told.taken + line->room)
        return true;
    if (!arrivals_note(pipe->arrivals, arrival->sequence, error))
        return payload_blame(arrival->sequence, arrival->connection, error);
    pipe->taken = MAX(pipe->taken, arrival->sequence + 1);
    pipe->arrived++;
    pipe->reached = MAX(pipe->reached, arrival->sequence + 1);
    return pipeline_check_theirs(line, arrival, error);
}

static bool take_completion(struct pipeline *line, struct completion *done, struct error *error)
{
    bool ok;
    if (done->kind == COMPLETED_REQUEST) {
        ok = take_own(line, done, error);
    } else {
        if (!line->lossy) {
            done->sequence = line->pipes[done->connection].taken;
            line->pipes[done->connection].taken += 1 + done->more;
        }
        ok = (line->lossy ? take_lossy(line, done, error)
                          : pipeline_check_theirs(line, done, error)) &&
             link_receive_run(line->link, done->queue, done->slot, 1 + done->more, error);
    }
    return ok && attend(line, done->connection, error);
}

/* A write is taken once a note says that it has completed. */
static bool take_note(struct pipeline *line, uint32_t connection, const struct note *note,
                      struct error *error)
{
    struct pipe *pipe = &line->pipes[connection];
    pipe->heard = *note;
    for (; line->shape->operation == OPERATION_WRITE && pipe->taken < note->completed;
         pipe->taken++) {
        struct completion write = {COMPLETED_ARRIVAL, connection,
                                   pipeline_first_target(line) +
                                       pipeline_place(line, connection, pipe->taken),
                                   .length = (uint32_t)line->size, .sequence = pipe->taken};
        if (!pipeline_check_theirs(line, &write, error))
            return false;
    }
    return true;
}

/* Waits only for the first of either kind. `*busy` is set if there was any. */
static bool take_notes(struct pipeline *line, int64_t timeout, bool *busy, struct error *error)
{
    for (struct completion done;; timeout = NO_TIMEOUT) {
        struct note note;
        if (!notes_wait(line->notes, timeout, &done, &note, error))
            return false;
        if (done.kind == COMPLETED_NOTHING)
            return true;
        *busy = true;
        if ((done.kind == COMPLETED_ARRIVAL && !take_note(line, done.connection, &note, error)) ||
            !attend(line, done.connection, error))
            return false;
    }
}

static bool take_data(struct pipeline *line, int64_t timeout, bool *busy, struct error *error)
{
    struct completion done;
    for (int i = 0; i < COMPLETIONS_PER_TURN; i++, timeout = NO_TIMEOUT) {
        if (!link_wait(line->link, timeout, &done, error))
            return false;
        if (done.kind == COMPLETED_NOTHING)
            break;
        *busy = true;
        if (!take_completion(line, &done, error))
            return false;
    }
    return true;
}

/* What was announced and has not come in all this silence is lost. The controller judges that. */
static bool write_off(struct pipeline *line, int64_t silence, struct error *error)
{
    for (uint32_t i = 0; silence >= STALL_TIMEOUT && i < line->connections; i++) {
        struct pipe *pipe = &line->pipes[i];
        pipe->taken = MAX(pipe->taken, pipe->heard.completed);
        if (pipe->heard.last && silence >= MIN(LAST_TIMEOUT, line->side->watchdog.timeout / 2))
            pipe->arrived = MAX(pipe->arrived, pipe->heard.completed);
        if (!attend(line, i, error))
            return false;
    }
    return true;
}

static bool run_attended(struct pipeline *line, struct error *error)
{
    const struct traffic_counts *counts = &line->side->outcome->counts;
    bool gets_sends = line->is_target && line->shape->operation == OPERATION_SEND;
    int64_t timeout = NO_TIMEOUT, idle_since = 0, moved_at = 0, moved = -1;
    while (line->open > 0 || !notes_are_through(line->notes)) {
        bool busy = false, data_is_next = line->in_flight > 0 || gets_sends;
        if (!take_notes(line, data_is_next ? NO_TIMEOUT : timeout, &busy, error) ||
            !take_data(line, data_is_next && !busy ? timeout : NO_TIMEOUT, &busy, error))
            return false;
        if (busy) {
            timeout = NO_TIMEOUT;
            continue;
        }
        int64_t now = clock_now();
        idle_since = timeout == NO_TIMEOUT ? now : idle_since;
        timeout = MIN(MAX(2 * timeout, SHORTEST_WAIT), LONGEST_WAIT);
        /* Notes of messages that never come are no progress. */
        if (moved != counts->sent + counts->received) {
            moved = counts->sent + counts->received;
            moved_at = now;
        }
        if (now - moved_at > line->side->watchdog.timeout)
            return watchdog_expired(&line->side->watchdog, error);
        if (line->lossy && !write_off(line, now - idle_since, error))
            return false;
    }
    return true;
}

static bool run_unattended(struct pipeline *line, struct error *error)
{
    while (line->open > 0)
        if (!take_data(line, FULL_TIMEOUT, &(bool){false}, error))
            return false;
    return true;
}

static void say_what_is_outstanding(const struct pipeline *line, struct error *error)
{
    uint32_t i = 0;
    while (i + 1 < line->connections && line->pipes[i].over)
        i++;
    const struct pipe *pipe = &line->pipes[i];
    bool own = pipe->completed < pipe->goal;
    error_note_wait(error, "%s %" PRId64 " on connection %u",
                    !own                             ? "message"
                    : pipe->completed < pipe->posted ? "the completion of request"
                                                     : "room for message",
                    (own ? pipe->completed : pipe->taken) + 1, i + 1);
}

bool pipeline_run(struct pipeline *line, struct error *error)
{
    for (uint32_t i = 0; i < line->connections; i++)
        if (!attend(line, i, error))
            return false;
    if (line->notes ? run_attended(line, error) : run_unattended(line, error))
        return true;
    if (error->cause != CAUSE_DATA_CORRUPTION)
        say_what_is_outstanding(line, error);
    return false;
}
