#include "controller/run.h"

#include "base/clock.h"
#include "controller/run_state.h"

static void record_untested(struct run_state *run_state, const struct endpoint *end,
                            const char *state)
{
    cJSON *json = cJSON_CreateObject();
    endpoint_to_json(end, json);
    json_put_text(json, "state", state);
    run_state_record(run_state, "untested", json);
    cJSON_Delete(json);
}

static void record_hosts(struct run_state *run_state)
{
    const struct rails *rails = run_state->run->rails;
    for (size_t i = 0; i < rails->host_count; i++) {
        const struct host *host = &run_state->run_context.fleet->hosts[i];
        cJSON *json = host_to_json(host);
        run_state_record(run_state, "host", json);
        cJSON_Delete(json);
        if (host->excluded)
            record_untested(run_state, &(struct endpoint){host, NULL}, "excluded");
        for (const struct rail *rail = rails->list;
             !host->excluded && rail < rails->list + rails->count; rail++)
            if (rail->left_out[i] && rail->members[i].port)
                record_untested(run_state, &rail->members[i], "excluded");
    }
    for (size_t i = 0; i < rails->untested_count; i++)
        record_untested(run_state, &rails->untested[i], rails->untested[i].port->state);
}

static void record_partnerless(struct run_state *run_state)
{
    const struct rails *rails = run_state->run->rails;
    for (size_t index = 0; run_state->wants_all && index < rails->count * rails->host_count;
         index++)
        if (!run_state->paired[index] &&
            !rails->list[index % rails->count].left_out[index / rails->count] &&
            rails_endpoint(rails, index)->port)
            record_untested(run_state, rails_endpoint(rails, index), "no partner");
}

/* Each such record replaces the last, so a run that is killed has its list too. */
static void record_suspects(struct run_state *run_state)
{
    cJSON *json = cJSON_CreateObject();
    json_put(json, "list", suspects_to_json(&run_state->suspects));
    run_state_record(run_state, "suspects", json);
    cJSON_Delete(json);
    run_state->suspects.changed = false;
}

static void run_laps(struct run_state *run_state)
{
    const struct run *run = run_state->run;
    for (; run_state->lap == 0 || clock_now() < run_state->ends_at; run_state->lap++) {
        run_state->worked = false;
        for (size_t i = 0; i < run->plan->count; i++) {
            if (!run_state_may_go_on(run_state))
                return;
            case_run_all_pairs(run_state, &run->plan->cases[i]);
            if (run_state->suspects.changed)
                record_suspects(run_state);
        }
        if (!run_state->worked && clock_now() < run_state->ends_at && !run_state->error.cause)
            error_set(&run_state->error, CAUSE_INTERRUPTED,
                      "no case can start, so the plan is not repeated");
    }
}

bool run_plan(struct run *run, struct fleet *fleet, struct error *error)
{
    const struct rails *rails = run->rails;
    struct run_state run_state = {
        .run = run,
        .run_context = {fleet, .seed = run->seed, .rail_count = rails->count},
        .ends_at = clock_now() + run->lasts};
    struct endpoint *indexes = xcalloc(rails->count * rails->host_count, sizeof(*indexes));
    run_state.paired = xcalloc(rails->count * rails->host_count, sizeof(bool));
    const char **rail_names = xcalloc(rails->count, sizeof(char *));
    for (size_t index = 0; index < rails->count * rails->host_count; index++) {
        indexes[index] = *rails_endpoint(rails, index);
        rail_names[index % rails->count] = rails->list[index % rails->count].name;
    }
    suspects_init(&run_state.suspects, indexes, rails->count * rails->host_count, rail_names,
                  rails->count);
    eta_init(&run_state.eta, run);
    record_hosts(&run_state);

    run->terminal->hurried = true;
    run_laps(&run_state);
    if (run_state_may_go_on(&run_state))
        record_partnerless(&run_state);
    run->terminal->hurried = false;
    if (run_state.suspects.count)
        record_suspects(&run_state);
    suspects_clear(&run_state.suspects);
    probe_cache_clear(&run_state.run_context.probe_cache);
    free(rail_names);
    free(run_state.paired);
    free(indexes);
    *error = run_state.error;
    return !error->cause;
}
