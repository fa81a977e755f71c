#include "controller/as_run.h"

#include <string.h>

#include "base/clock.h"
#include "controller/result.h"
#include "controller/round.h"
#include "diagnosis/as_verdict.h"

#define DIAL_AGAIN (250 * MILLISECOND)

/* One try at one case. */
struct turn {
    struct as_run *as_run;
    const struct host *own;
    struct host other; /* only its name is known */
    char other_name[256];
    bool loopback;
    struct pair_run pair_run;
    cJSON *result;
};

static bool address_text(struct turn *turn, struct address address, struct error *error)
{
    const struct as_args *part = turn->as_run->part;
    struct evidence *evidence = &turn->pair_run.own.evidence;
    struct as_port_choice wish = {part->device, part->device_port, address};
    if (as_choose_route(turn->own, &wish, evidence->params, &evidence->shape,
                        &evidence->sides[part->side].end, &evidence->routes[part->side], error))
        return true;
    pair_run_excuse_size(&turn->pair_run, error);
    return false;
}

static cJSON *answer(void *context, const cJSON *request, struct error *error)
{
    struct turn *turn = context;
    const struct as_args *part = turn->as_run->part;
    if (json_is(request, "step", STEP_WAITING)) {
        terminal_note(turn->as_run->terminal, "Waiting up to %s for a client on port %d",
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
    bool by_gid = turn->pair_run.params.value[PARAM_ADDRESS_FORMAT] == ADDRESS_GID;
    if (!address_text(turn, by_gid ? part->stock.own : own, error))
        return NULL;
    cJSON *route = cJSON_CreateObject();
    route_to_json(&turn->pair_run.own.evidence.routes[part->side], route);
    return route;
}

static void on_finished(void *context, const struct pair_run *pair_run)
{
    struct turn *turn = context;
    const struct as_args *part = turn->as_run->part;
    const struct side_report *sides = pair_run->own.evidence.sides;
    cJSON *result = turn->result = result_of(pair_run);
    char *id = case_id(pair_run->test_case, (struct endpoint[]){sides[0].end, sides[1].end}, 0);
    json_put_text(result, "id", id);
    free(id);
    json_put_text(result, "reproduce", turn->as_run->command);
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
    if (!part->stock.size_given)
        cJSON_DeleteItemFromObjectCaseSensitive(params, "size");
}

/* The caller deletes the result. */
static cJSON *take_turn(struct as_run *as_run, struct run_context *run_context,
                        const struct test_case *test_case, int64_t *number)
{
    const struct as_args *part = as_run->part;
    struct turn turn = {as_run, .own = run_context->fleet->hosts};
    turn.other.name = turn.other_name;
    snprintf(turn.other_name, sizeof(turn.other_name), "%s",
             part->server ? part->server : "client");
    struct pair pair = {.ends = {{&turn.other, NULL}, {&turn.other, NULL}}};
    pair.ends[part->side].host = turn.own;
    pair_run_init(&turn.pair_run, test_case, &pair, case_id(test_case, NULL, 0));
    turn.pair_run.own.answer = answer;
    turn.pair_run.own.context = &turn;

    /* What is wrong here is told before any wait. The route is found again once the other is met.
     */
    struct evidence *evidence = &turn.pair_run.own.evidence;
    evidence->stock = &part->stock;
    evidence->own_side = part->side;
    address_text(&turn, part->stock.own, &evidence->first);
    evidence->routes[part->side].address = part->stock.own;
    round_run(&(struct round){&turn.pair_run, 1, *number, on_finished, &turn}, run_context);
    *number += GROUPS_PER_PAIR;
    pair_run_clear(&turn.pair_run);
    return turn.result;
}

static bool is_absent(const cJSON *result)
{
    return json_is(result, "cause", cause_name(CAUSE_PEER_ABSENT));
}

/* A client tries again for as long as a server would wait. */
static cJSON *play(struct as_run *as_run, struct run_context *run_context,
                   const struct test_case *test_case, int64_t *number)
{
    int64_t deadline = clock_now() + as_run->part->stock.wait;
    for (;;) {
        cJSON *result = take_turn(as_run, run_context, test_case, number);
        if (!as_run->part->server || !is_absent(result) || clock_now() >= deadline ||
            run_context->fleet->interruptions)
            return result;
        cJSON_Delete(result);
        for (int64_t again = clock_now() + DIAL_AGAIN; clock_now() < again;)
            fleet_step(run_context->fleet);
    }
}

bool as_run_cases(struct as_run *as_run, struct fleet *fleet, struct error *error)
{
    struct run_context run_context = {fleet, .seed = as_run->seed, .rail_count = 1};
    cJSON *host = host_to_json(fleet->hosts);
    bool ok = journal_append(as_run->journal, "host", host, error);
    cJSON_Delete(host);
    int64_t number = 0;
    for (size_t i = 0; ok && i < as_run->plan->count && !fleet->interruptions; i++) {
        cJSON *result = play(as_run, &run_context, &as_run->plan->cases[i], &number);
        as_run->failed |= json_is(result, "status", status_name(STATUS_FAIL));
        ok = journal_append(as_run->journal, "result", result, error);
        as_run->results += ok;
        terminal_result(as_run->terminal, result);
        if (ok && is_absent(result) && i + 1 < as_run->plan->count)
            ok = FAIL(error, "the rest of the sweep was left out, since the server is absent");
        cJSON_Delete(result);
    }
    return ok &&
           (!fleet->interruptions || FAIL_AS(error, CAUSE_INTERRUPTED, "the run was interrupted"));
}
