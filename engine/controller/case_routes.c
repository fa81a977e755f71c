#include "controller/case_routes.h"

#include <string.h>

#include "diagnosis/endpoint.h"
#include "diagnosis/route_cover.h"

static bool *find_usable(const struct case_state *state)
{
    const struct run_state *run = state->run;
    bool *usable = xcalloc(run->endpoint_count, sizeof(bool));
    for (size_t index = 0; index < run->endpoint_count; index++)
        usable[index] =
            !rails_leave_out(run->config->rails, index) &&
            endpoint_is_alive(&run->endpoints[index]) &&
            !known_failures_list_endpoint(run->config->known_failures, state->test_case->id_prefix,
                                          &run->endpoints[index]);
    return usable;
}

void case_routes_cover(struct case_state *state, struct pairing *pairing)
{
    struct run_state *run = state->run;
    const struct pair_pattern *pattern = case_pattern(state->test_case);
    bool is_all = pattern->source == PAIR_SOURCE_ROUND_ROBIN;
    if (!run->subnets.subnets.count || pairing->rule.listed || !(is_all || pattern->scatters))
        return;
    run->discovery.subnet_scope = SUBNET_JUDGES_OWN;
    link_coverage_expect(&run->link_coverage, state->test_case, true, true);
    struct route_cover cover = {.crosses_rails =
                                    state->test_case->params.value[PARAM_RAILS] == RAILS_CROSS};
    for (size_t i = 0; i < pairing->stored && !is_all; i++)
        memcpy(APPEND(cover.pairs, cover.count), pairing->pairs[i].indexes, sizeof(*cover.pairs));
    bool *usable = find_usable(state);
    route_cover_complete(&cover, &run->topology, usable);
    if (!is_all && cover.count > pairing->stored) {
        struct pair *pairs = xcalloc(cover.count, sizeof(*pairs));
        for (size_t i = 0; i < cover.count; i++)
            pairs[i] = i < pairing->stored
                           ? pairing->pairs[i]
                           : run_state_pair(run, cover.pairs[i][0], cover.pairs[i][1], 0);
        pairing_replace(pairing, pairs, cover.count);
    }
    free(usable);
    free(cover.pairs);
}
