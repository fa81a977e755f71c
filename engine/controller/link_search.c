#include "controller/link_search.h"

#include <sys/param.h>

#include "controller/flow_round.h"
#include "diagnosis/link_trials.h"

/* Numbers of labels. */
enum {
    /* To tell whether a link that was found explains their trials. */
    MOST_TRACED_OF_A_PORT = 24,
    MOST_TRACED_OF_A_TRIAL = 16,
    LABELS_TO_AVOID_WITH = 6
};

/* False if no trial is open. A warning that a busy host explains is traced only where a link has
 * been found. */
static bool trace_open_trials(struct link_search *search)
{
    const struct fault_isolation *isolation = &search->state->run->isolation;
    int *traced = NULL;
    struct flow_list flows = {0};
    for (const struct logged_trial *each = isolation->log.list;
         each < isolation->log.list + isolation->log.count; each++) {
        const size_t *indexes = each->trial.indexes;
        if (!link_trial_is_open(isolation, each) ||
            (!each->trial.needs_suspect && !isolation->links.count))
            continue;
        traced = traced ? traced : xcalloc(search->state->run->endpoint_count, sizeof(int));
        size_t before = flows.count;
        if (MAX(traced[indexes[0]], traced[indexes[1]]) < MOST_TRACED_OF_A_PORT)
            link_trial_list_flows(&each->trial, link_search_class(search), MOST_TRACED_OF_A_TRIAL,
                                  &flows);
        for (int end = 0; end < ENDS; end++)
            traced[indexes[end]] += (int)(flows.count - before + 1) / ENDS;
    }
    flow_round_trace(&(struct flow_runner){search->state, .ends_at = search->ends_at}, &flows);
    free(flows.items);
    bool any = traced != NULL;
    free(traced);
    return any;
}

void link_search_run(struct link_search *search)
{
    struct run_state *run = search->state->run;
    if (!trace_open_trials(search))
        return;
    if (!search->searches++)
        for (size_t i = 0; i < LENGTH(search->luck); i++)
            search->luck[i] =
                (unsigned short)((run->context.seed >> 8 * i) + run->context.next_group_number);
    link_trials_explain(&run->isolation, link_search_class(search));
    for (size_t scope = 0; scope < fault_isolation_scopes(&run->isolation);)
        scope += !rail_search_run(search, scope);
}

struct flow_labels *link_search_avoid(struct link_search *search, const struct pair *pairs,
                                      size_t count)
{
    struct run_state *run = search->state->run;
    struct flow_list flows = {0};
    for (size_t i = 0; i < count && run->isolation.links.count; i++) {
        struct flow_key flow = {pairs[i].indexes[0], pairs[i].indexes[1], 0,
                                link_search_class(search)};
        if (link_findings_crossed(&run->isolation.links, &run->topology, flow, ~0U) ||
            link_findings_crossed(&run->isolation.links, &run->topology, flow_key_opposite(flow),
                                  ~0U))
            flow_list_add_drawn(&flows, flow, LABELS_TO_AVOID_WITH, search->luck);
    }
    flow_round_trace(&(struct flow_runner){search->state, .ends_at = search->ends_at}, &flows);
    struct flow_labels *labels = xcalloc(count, sizeof(*labels));
    const struct pair *pair = pairs;
    for (const struct flow_key *flow = flows.items; flow < flows.items + flows.count; flow++) {
        while (pair->indexes[0] != flow->from || pair->indexes[1] != flow->to)
            pair++;
        if (!link_findings_crossed(&run->isolation.links, &run->topology, *flow, ~0U) &&
            !link_findings_crossed(&run->isolation.links, &run->topology, flow_key_opposite(*flow),
                                   ~0U))
            flow_labels_add(&labels[pair - pairs], (uint16_t)flow->label);
    }
    free(flows.items);
    return labels;
}
