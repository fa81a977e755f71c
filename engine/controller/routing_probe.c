#include "controller/routing_probe.h"

#include "base/clock.h"
#include "controller/pair_result.h"
#include "diagnosis/endpoint.h"
#include "suite/descriptors.h"

enum {
    MOST_TRIES = 3, /* a pair that fails tells nothing */
    MESSAGES = 1000
};

struct probing {
    struct run_state *run;
    bool has_passed;
};

static bool is_usable(const struct run_state *run, const struct subnet_map *map, size_t index)
{
    int leaf = topology_leaf(&run->topology, index);
    return run->topology.places[index].map == map && leaf != NO_SWITCH &&
           run->topology.switches[leaf].link_count > 1 &&
           endpoint_is_alive(&run->endpoints[index]) && !rails_leave_out(run->config->rails, index);
}

/* Under two leaves, and on one rail if that can be had. Neither is among the `taken`. */
static bool find_pair(const struct run_state *run, const struct subnet_map *map, bool *taken,
                      struct pair *pair)
{
    size_t rails = run->topology.rail_count, server = 0, client = SIZE_MAX;
    while (server < run->endpoint_count && (taken[server] || !is_usable(run, map, server)))
        server++;
    for (size_t other = run->endpoint_count; other-- > server + 1;)
        if (!taken[other] && is_usable(run, map, other) && other / rails != server / rails &&
            topology_leaf(&run->topology, other) != topology_leaf(&run->topology, server) &&
            (client == SIZE_MAX ||
             (other % rails == server % rails && client % rails != server % rails)))
            client = other;
    if (client == SIZE_MAX)
        return false;
    taken[server] = taken[client] = true;
    *pair = run_state_pair(run, server, client, 0);
    return true;
}

static void on_finished(void *context, const struct pair_run *pair_run)
{
    struct probing *probing = context;
    struct shape shape = test_spec(pair_run->test_case->test, &pair_run->params).shape;
    struct verdict verdict;
    verdict_decide(&pair_run->own.evidence, &verdict);
    struct result result = pair_result(pair_run, &verdict);
    probing->has_passed = result.status == STATUS_PASS;
    subnet_watch_note_result(&probing->run->subnets, &shape, &pair_run->pair, &result);
    result_clear(&result);
    verdict_clear(&verdict);
}

bool routing_probe_run(struct run_state *run)
{
    char prefix[] = "routing";
    struct test_case test_case = {"", "", &test_ib_write_bw, .id_prefix = prefix};
    test_defaults(&test_ib_write_bw, &test_case.params);
    test_case.params.value[PARAM_COUNT] = MESSAGES;
    test_case.params.value[PARAM_TIMEOUT] = 2 * SECOND;
    /* Routing may adapt on some service levels only. */
    for (size_t i = 0; i < run->config->plan->count; i++)
        if (run->config->plan->cases[i].params.value[PARAM_SL] > 0)
            test_case.params.value[PARAM_SL] = run->config->plan->cases[i].params.value[PARAM_SL];
    bool *taken = xcalloc(run->endpoint_count, sizeof(bool)), has_sent = false;
    for (size_t i = 0; i < run->subnets.subnets.count; i++) {
        struct probing probing = {run, false};
        struct pair pair;
        for (int tries = 0; tries < MOST_TRIES && !probing.has_passed && run_state_may_go_on(run) &&
                            find_pair(run, run->subnets.subnets.list[i]->map, taken, &pair);
             tries++) {
            struct pair_run pair_run;
            pair_run_init(&pair_run, &test_case, &pair, case_id(&test_case, pair.ends, 0));
            pair_run_route(&pair_run, run->topology.rail_count);
            round_run(&(struct round){&pair_run, 1, on_finished, &probing, .is_unprobed = true},
                      &run->context);
            pair_run_clear(&pair_run);
        }
        has_sent |= probing.has_passed;
    }
    free(taken);
    return has_sent;
}
