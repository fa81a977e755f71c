#include "controller/round.h"

#include "control/protocol.h"

struct round_state {
    const struct round *round;
    size_t running;
    size_t awaited; /* trials that have neither reached their start nor failed */
};

static void start_together(struct round_state *round_state, struct pair_run *pair_run)
{
    const struct worker_group *own = &pair_run->own;
    if (pair_run->arrived ||
        (worker_group_is_running(own) && !own->at_start && !own->evidence.first.cause))
        return;
    pair_run->arrived = true;
    if (--round_state->awaited == 0)
        for (size_t i = 0; i < round_state->round->count; i++)
            worker_group_release(&round_state->round->pair_runs[i].own);
}

static void advance(struct round_state *round_state, struct pair_run *pair_run)
{
    start_together(round_state, pair_run);
    if (!pair_run_advance(pair_run))
        return;
    round_state->running--;
    round_state->round->finished(round_state->round->context, pair_run);
}

static void on_message(void *context, const struct host *host, const cJSON *message)
{
    struct round_state *round_state = context;
    const struct round *round = round_state->round;
    int64_t number = json_int(message, "case", -1);
    if (number < round->first_number ||
        (number - round->first_number) / GROUPS_PER_PAIR >= (int64_t)round->count)
        return;
    struct pair_run *pair_run = &round->pair_runs[(number - round->first_number) / GROUPS_PER_PAIR];
    worker_group_hear(pair_run_current_group(pair_run), host, message);
    advance(round_state, pair_run);
}

static void on_lost(void *context, const struct host *host)
{
    struct round_state *round_state = context;
    for (size_t i = 0; i < round_state->round->count; i++) {
        worker_group_lose(pair_run_current_group(&round_state->round->pair_runs[i]), host);
        advance(round_state, &round_state->round->pair_runs[i]);
    }
}

/* If this process was held up, the agents' messages are still unread: they are not late. */
static void patrol(struct round_state *round_state, struct fleet *fleet, bool held_up)
{
    for (size_t i = 0; i < round_state->round->count; i++) {
        struct pair_run *pair_run = &round_state->round->pair_runs[i];
        if (held_up)
            pair_run_current_group(pair_run)->progress_at = clock_now();
        const struct host *overdue = worker_group_patrol(pair_run_current_group(pair_run));
        if (overdue)
            fleet_drop(fleet, overdue, "it did not end a worker that was overdue");
        advance(round_state, pair_run);
    }
}

void round_run(const struct round *round, struct run_context *run_context)
{
    struct fleet *fleet = run_context->fleet;
    struct round_state round_state = {round, round->count, round->count};
    fleet->listener = (struct fleet_listener){on_message, on_lost, &round_state};
    for (size_t i = 0; i < round->count; i++) {
        round->pair_runs[i].own.holds_start = true;
        pair_run_start(&round->pair_runs[i], run_context,
                       round->first_number + (int64_t)i * GROUPS_PER_PAIR);
        advance(&round_state, &round->pair_runs[i]);
    }

    int64_t patrolled_at = clock_now();
    for (int interruptions = 0; round_state.running > 0;) {
        fleet_step(fleet);
        int64_t now = clock_now();
        if (now - patrolled_at < SECOND && fleet->interruptions == interruptions)
            continue;
        patrol(&round_state, fleet, now - patrolled_at > GRACE);
        patrolled_at = now;
        interruptions = fleet->interruptions;
    }
    fleet->listener = (struct fleet_listener){0};
}
