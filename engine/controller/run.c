#include "controller/run.h"

#include <string.h>

#include "base/text.h"
#include "controller/result.h"
#include "plan/pairing.h"

/* Several times what a record takes in the journal, and each side of a result. */
enum {
    RECORD_ROOM = 8 * 1024,
    SIDE_ROOM = 2 * 1024
};

struct progress {
    struct run *run;
    struct fleet *fleet;
    struct court court;
    int64_t next_number;
    size_t case_index;
    struct error error; /* the first that writing the journal gave */
};

static bool record(struct progress *progress, const char *kind, const cJSON *json)
{
    return !progress->error.cause &&
           journal_append(progress->run->journal, kind, json, &progress->error);
}

static void record_hosts(struct progress *progress, const struct rails *rails)
{
    for (size_t i = 0; i < progress->fleet->count; i++) {
        const struct host *host = &progress->fleet->hosts[i];
        cJSON *json = host_to_json(host);
        record(progress, "host", json);
        cJSON_Delete(json);
    }
    for (const struct endpoint *end = rails->untested;
         end && end < rails->untested + rails->untested_count; end++) {
        cJSON *json = cJSON_CreateObject();
        json_put_text(json, "host", end->host->name);
        json_put_text(json, "device", end->port->device);
        json_put_int(json, "device_port", end->port->number);
        json_put_text(json, "state", end->port->state);
        record(progress, "untested", json);
        cJSON_Delete(json);
    }
}

static void show_progress(const struct progress *progress)
{
    const struct plan *plan = progress->run->plan;
    terminal_progress(progress->run->terminal, "[%zu/%zu] %s", progress->case_index + 1,
                      plan->count, plan->cases[progress->case_index].stem);
}

static void on_finished(void *context, const struct trial *trial)
{
    struct progress *progress = context;
    struct run *run = progress->run;
    char *reproduce;
    size_t size;
    FILE *out = must(open_memstream(&reproduce, &size));
    fprintf(out, "%s --only ", run->command_before);
    text_put_shell_word(out, trial->id);
    fputs(run->command_after, out);
    fclose(out);

    cJSON *result = result_of(trial, reproduce);
    run->results += record(progress, "result", result);
    run->failed |= json_is(result, "status", status_name(STATUS_FAIL));
    terminal_result(run->terminal, result);
    show_progress(progress);
    cJSON_Delete(result);
    free(reproduce);
}

/* No case starts whose result, and the journal's end after it, might find the disk full. */
static bool reserve_for(struct progress *progress, const struct round *round)
{
    size_t bytes = RECORD_ROOM;
    for (size_t i = 0; i < round->count; i++)
        bytes += RECORD_ROOM + strlen(progress->run->command_before) +
                 SIDE_ROOM * (size_t)round->trials[i].own.evidence.side_count;
    return journal_reserve(progress->run->journal, bytes, &progress->error);
}

static void run_round(struct progress *progress, const struct pair *pairs, size_t count)
{
    const struct run *run = progress->run;
    const struct test_case *test_case = &run->plan->cases[progress->case_index];
    struct round round = {.trials = xcalloc(count, sizeof(*round.trials)),
                          .first_number = progress->next_number,
                          .finished = on_finished,
                          .context = progress};
    char *planned = case_id(test_case, NULL);
    bool all = !run->only || text_matches(run->only, planned);
    free(planned);
    for (size_t i = 0; i < count; i++) {
        char *id = case_id(test_case, pairs[i].ends);
        if (all || text_matches(run->only, id))
            trial_init(&round.trials[round.count++], test_case, pairs[i].ends, id);
        else
            free(id);
    }
    progress->next_number += (int64_t)round.count * BOUTS_PER_TRIAL;
    show_progress(progress);
    if (reserve_for(progress, &round))
        round_run(&round, &progress->court);
    for (size_t i = 0; i < round.count; i++)
        trial_clear(&round.trials[i]);
    free(round.trials);
}

static bool may_go_on(struct progress *progress)
{
    /* Cases that start no worker never wait in the loop. */
    fleet_catch_up(progress->fleet);
    if (progress->fleet->interruptions && !progress->error.cause)
        error_set(&progress->error, CAUSE_INTERRUPTED, "the run was interrupted");
    return !progress->error.cause;
}

bool run_plan(struct run *run, struct fleet *fleet, struct error *error)
{
    struct progress progress = {.run = run, .fleet = fleet, .court = {fleet, .seed = run->seed}};
    struct rails rails;
    rails_find(&rails, fleet->hosts, fleet->count);
    record_hosts(&progress, &rails);
    run->terminal->hurried = true;

    for (; may_go_on(&progress) && progress.case_index < run->plan->count; progress.case_index++) {
        /* Anew for each case, since a host may have been lost during the last. */
        struct pairing pairing;
        pairing_make(&pairing, &rails,
                     (enum pairs)run->plan->cases[progress.case_index].params.value[PARAM_PAIRS]);
        for (size_t start = 0, length; start < pairing.count && may_go_on(&progress);
             start += length) {
            /* Pairs that joined one group together would hear each other. */
            bool one_group =
                run->plan->cases[progress.case_index].params.value[PARAM_GROUP] != UNSET;
            length = one_group ? 1 : pairing_round_length(&pairing, start);
            run_round(&progress, pairing.pairs + start, length);
        }
        pairing_clear(&pairing);
    }
    run->terminal->hurried = false;
    memo_clear(&progress.court.memo);
    rails_clear(&rails);
    *error = progress.error;
    return !error->cause;
}
