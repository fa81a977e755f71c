#include "controller/round.h"

#include "control/protocol.h"

struct referee {
    const struct round *round;
    size_t running;
    size_t awaited; /* trials that have neither reached their start nor failed */
};

static void start_together(struct referee *referee, struct trial *trial)
{
    const struct bout *own = &trial->own;
    if (trial->arrived || (bout_is_running(own) && !own->at_start && !own->evidence.first.cause))
        return;
    trial->arrived = true;
    if (--referee->awaited == 0)
        for (size_t i = 0; i < referee->round->count; i++)
            bout_release(&referee->round->trials[i].own);
}

static void advance(struct referee *referee, struct trial *trial)
{
    start_together(referee, trial);
    if (!trial_advance(trial))
        return;
    referee->running--;
    referee->round->finished(referee->round->context, trial);
}

static void on_message(void *context, const struct host *host, const cJSON *message)
{
    struct referee *referee = context;
    const struct round *round = referee->round;
    int64_t number = json_int(message, "case", -1);
    if (number < round->first_number ||
        (number - round->first_number) / BOUTS_PER_TRIAL >= (int64_t)round->count)
        return;
    struct trial *trial = &round->trials[(number - round->first_number) / BOUTS_PER_TRIAL];
    bout_hear(trial_bout(trial), host, message);
    advance(referee, trial);
}

static void on_lost(void *context, const struct host *host)
{
    struct referee *referee = context;
    for (size_t i = 0; i < referee->round->count; i++) {
        bout_lose(trial_bout(&referee->round->trials[i]), host);
        advance(referee, &referee->round->trials[i]);
    }
}

/* If this process was held up, the agents' messages are still unread: they are not late. */
static void patrol(struct referee *referee, struct fleet *fleet, bool held_up)
{
    for (size_t i = 0; i < referee->round->count; i++) {
        struct trial *trial = &referee->round->trials[i];
        if (held_up)
            trial_bout(trial)->moved_at = clock_now();
        const struct host *overdue = bout_patrol(trial_bout(trial));
        if (overdue)
            fleet_drop(fleet, overdue, "it did not end a worker that was overdue");
        advance(referee, trial);
    }
}

void round_run(const struct round *round, struct court *court)
{
    struct fleet *fleet = court->fleet;
    struct referee referee = {round, round->count, round->count};
    fleet->listener = (struct fleet_listener){on_message, on_lost, &referee};
    for (size_t i = 0; i < round->count; i++) {
        round->trials[i].own.holds_start = true;
        trial_start(&round->trials[i], court, round->first_number + (int64_t)i * BOUTS_PER_TRIAL);
        advance(&referee, &round->trials[i]);
    }

    int64_t patrolled_at = clock_now();
    for (int interruptions = 0; referee.running > 0;) {
        fleet_step(fleet);
        int64_t now = clock_now();
        if (now - patrolled_at < SECOND && fleet->interruptions == interruptions)
            continue;
        patrol(&referee, fleet, now - patrolled_at > GRACE);
        patrolled_at = now;
        interruptions = fleet->interruptions;
    }
    fleet->listener = (struct fleet_listener){0};
}
