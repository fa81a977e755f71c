#include "controller/solo.h"

#include <string.h>

#include "base/clock.h"
#include "controller/result.h"
#include "controller/round.h"
#include "diagnosis/alone.h"

#define DIAL_AGAIN (250 * MILLISECOND)

/* One try at one case. */
struct turn {
    struct solo *solo;
    const struct host *own;
    struct host other; /* only its name is known */
    char other_name[256];
    bool loopback;
    struct trial trial;
    cJSON *result;
};

static bool place(struct turn *turn, struct address address, struct error *error)
{
    const struct part *part = turn->solo->part;
    struct evidence *evidence = &turn->trial.own.evidence;
    struct alone_wish wish = {part->device, part->device_port, address};
    if (alone_choose_route(turn->own, &wish, evidence->params, &evidence->shape,
                           &evidence->sides[part->side].end, &evidence->routes[part->side], error))
        return true;
    trial_excuse_size(&turn->trial, error);
    return false;
}

static cJSON *answer(void *context, const cJSON *request, struct error *error)
{
    struct turn *turn = context;
    const struct part *part = turn->solo->part;
    if (json_is(request, "step", STEP_WAITING)) {
        terminal_note(turn->solo->terminal, "Waiting up to %s for a client on port %d",
                      units_duration(part->stock.wait).text, part->stock.port);
        return cJSON_CreateNull();
    }
    struct address own = address_parse(json_text(json_get(request, "value"), "own"));
    struct address peer = address_parse(json_text(json_get(request, "value"), "peer"));
    if (!part->server && !address_is_empty(&peer))
        snprintf(turn->other_name, sizeof(turn->other_name), "%s", address_show(&peer).text);
    turn->loopback =
        address_is_loopback(&peer) || (!address_is_empty(&peer) && address_equal(&own, &peer));
    /* A GID is no socket's address, so only the command line tells it. */
    bool by_gid = turn->trial.params.value[PARAM_ADDRESS_FORMAT] == ADDRESS_GID;
    if (!place(turn, by_gid ? part->stock.own : own, error))
        return NULL;
    cJSON *route = cJSON_CreateObject();
    route_to_json(&turn->trial.own.evidence.routes[part->side], route);
    return route;
}

static void on_finished(void *context, const struct trial *trial)
{
    struct turn *turn = context;
    const struct part *part = turn->solo->part;
    const struct testimony *sides = trial->own.evidence.sides;
    cJSON *result = turn->result = result_of(trial);
    char *id = case_id(trial->test_case, (struct endpoint[]){sides[0].end, sides[1].end}, 0);
    json_put_text(result, "id", id);
    free(id);
    json_put_text(result, "reproduce", turn->solo->command);
    json_put_text(result, "played", side_name(part->side));
    if (turn->loopback && json_is(result, "path", "fabric")) {
        json_put_text(result, "path", "loopback");
        json_push_text(
            json_get(result, "warnings"),
            "the other side is on this host, so traffic may not have crossed the fabric");
    }
    cJSON *params =
        !part->server && stock_client_decides(&part->stock) ? json_get(result, "params") : NULL;
    if (!part->stock.total)
        cJSON_DeleteItemFromObjectCaseSensitive(params, "count");
    if (!part->stock.sized)
        cJSON_DeleteItemFromObjectCaseSensitive(params, "size");
}

/* The caller deletes the result. */
static cJSON *take_turn(struct solo *solo, struct court *court, const struct test_case *test_case,
                        int64_t *number)
{
    const struct part *part = solo->part;
    struct turn turn = {solo, .own = court->fleet->hosts};
    turn.other.name = turn.other_name;
    snprintf(turn.other_name, sizeof(turn.other_name), "%s",
             part->server ? part->server : "client");
    struct pair pair = {.ends = {{&turn.other, NULL}, {&turn.other, NULL}}};
    pair.ends[part->side].host = turn.own;
    trial_init(&turn.trial, test_case, &pair, case_id(test_case, NULL, 0));
    turn.trial.own.answer = answer;
    turn.trial.own.context = &turn;

    /* What is wrong here is told before any wait. The route is found again once the other is met.
     */
    struct evidence *evidence = &turn.trial.own.evidence;
    evidence->stock = &part->stock;
    evidence->own_side = part->side;
    place(&turn, part->stock.own, &evidence->first);
    evidence->routes[part->side].address = part->stock.own;
    round_run(&(struct round){&turn.trial, 1, *number, on_finished, &turn}, court);
    *number += BOUTS_PER_TRIAL;
    trial_clear(&turn.trial);
    return turn.result;
}

static bool is_absent(const cJSON *result)
{
    return json_is(result, "cause", cause_name(CAUSE_PEER_ABSENT));
}

/* A client tries again for as long as a server would wait. */
static cJSON *play(struct solo *solo, struct court *court, const struct test_case *test_case,
                   int64_t *number)
{
    int64_t deadline = clock_now() + solo->part->stock.wait;
    for (;;) {
        cJSON *result = take_turn(solo, court, test_case, number);
        if (!solo->part->server || !is_absent(result) || clock_now() >= deadline ||
            court->fleet->interruptions)
            return result;
        cJSON_Delete(result);
        for (int64_t again = clock_now() + DIAL_AGAIN; clock_now() < again;)
            fleet_step(court->fleet);
    }
}

bool solo_run(struct solo *solo, struct fleet *fleet, struct error *error)
{
    struct court court = {fleet, .seed = solo->seed, .rail_count = 1};
    cJSON *host = host_to_json(fleet->hosts);
    bool ok = journal_append(solo->journal, "host", host, error);
    cJSON_Delete(host);
    int64_t number = 0;
    for (size_t i = 0; ok && i < solo->plan->count && !fleet->interruptions; i++) {
        cJSON *result = play(solo, &court, &solo->plan->cases[i], &number);
        solo->failed |= json_is(result, "status", status_name(STATUS_FAIL));
        ok = journal_append(solo->journal, "result", result, error);
        solo->results += ok;
        terminal_result(solo->terminal, result);
        if (ok && is_absent(result) && i + 1 < solo->plan->count)
            ok = FAIL(error, "the rest of the sweep was left out, since the server is absent");
        cJSON_Delete(result);
    }
    return ok &&
           (!fleet->interruptions || FAIL_AS(error, CAUSE_INTERRUPTED, "the run was interrupted"));
}
