#include "diagnosis/fault_isolation.h"

#include "diagnosis/finding_text.h"
#include "diagnosis/link_trials.h"
#include "diagnosis/retest_budget.h"
#include "diagnosis/trial_tallying.h"

enum {
    /* A port with this many trials, none of which was evidence for a search, is left out of it. */
    MOST_WASTED_TRIALS = 3
};

void fault_isolation_init(struct fault_isolation *isolation, const struct endpoint *endpoints,
                          size_t endpoint_count, size_t rail_count)
{
    *isolation = (struct fault_isolation){
        .searches = xcalloc(FAILURE_TYPES * (rail_count + 1), sizeof(*isolation->searches)),
        .confirmed = xcalloc(endpoint_count, sizeof(unsigned)),
        .tested = xcalloc(endpoint_count, sizeof(bool)),
        .fails_on_any_path = xcalloc(endpoint_count, sizeof(unsigned)),
        .link_budgets = xcalloc(rail_count + 1, sizeof(*isolation->link_budgets))};
    suspects_init(&isolation->certain, endpoints, endpoint_count, rail_count);
    suspects_init(&isolation->certain_watch, endpoints, endpoint_count, rail_count);
}

void fault_isolation_forget_counted(struct fault_isolation *isolation)
{
    const struct suspects *like = &isolation->certain;
    suspects_clear(&isolation->counted);
    suspects_clear(&isolation->counted_watch);
    suspects_init(&isolation->counted, like->endpoints, like->endpoint_count, like->rail_count);
    suspects_init(&isolation->counted_watch, like->endpoints, like->endpoint_count,
                  like->rail_count);
    isolation->changed = true;
}

static void clear_search(struct fault_search *search)
{
    pair_tallies_clear(&search->tallies);

    *search = (struct fault_search){0};
}

void fault_isolation_clear(struct fault_isolation *isolation)
{
    for (size_t i = 0; i < FAILURE_TYPES * fault_isolation_scopes(isolation); i++)
        clear_search(&isolation->searches[i]);
    free(isolation->searches);
    free(isolation->confirmed);
    free(isolation->tested);
    free(isolation->fails_on_any_path);
    free(isolation->link_budgets);
    retest_counts_clear(&isolation->retests);
    link_findings_clear(&isolation->links);
    unseen_findings_clear(&isolation->unseen);
    suspects_clear(&isolation->certain);
    suspects_clear(&isolation->counted);
    suspects_clear(&isolation->counted_watch);
    suspects_clear(&isolation->certain_watch);
}

void fault_isolation_begin_case(struct fault_isolation *isolation)
{
    trial_log_init(&isolation->log, isolation->certain.endpoint_count);
    isolation->masked = xcalloc(isolation->certain.endpoint_count, sizeof(*isolation->masked));
    isolation->crosses_rails = false;
    for (size_t scope = 0; scope < fault_isolation_scopes(isolation); scope++)
        isolation->link_budgets[scope][0].in_this_case =
            isolation->link_budgets[scope][1].in_this_case = 0;
    for (size_t i = 0; i < isolation->unseen.count; i++)
        isolation->unseen.list[i].is_of_this_case = false;
}

/* A loopback crosses nothing but its port. But no other port shows what speed to expect of it, or
 * that its time-outs and retransmissions were not the host's load. */
static void note_loopback(struct fault_isolation *isolation, const struct trial *trial,
                          const struct error *failure)
{
    size_t index = trial->indexes[0];
    if (!trial->needs_suspect)
        return;
    suspects_add(
        trial->type == FAILURE_WARNING ? &isolation->certain_watch : &isolation->certain,
        &(struct suspect){PART_PORT,
                          {{&index, 1}},
                          .confirmed = trial->type > FAILURE_LOSS && trial->type < FAILURE_UNJUDGED,
                          .failures = trial->results},
        failure);
}

void fault_isolation_note(struct fault_isolation *isolation, const struct trial *trial,
                          const struct error *failure)
{
    const size_t *indexes = trial->indexes, rails = isolation->certain.rail_count;
    isolation->changed |= trial->type < FAILURE_TYPES;
    isolation->tested[indexes[0]] = isolation->tested[indexes[1]] = true;
    isolation->crosses_rails |= indexes[0] % rails != indexes[1] % rails;
    retest_counts_add(&isolation->retests, trial);
    if (indexes[0] == indexes[1])
        note_loopback(isolation, trial, failure);
    else
        trial_log_add(&isolation->log, trial, failure);
}

void fault_isolation_note_local_fault(struct fault_isolation *isolation, size_t index,
                                      const struct error *fault, int results)
{
    isolation->changed = true;
    if (isolation->log.histories)
        isolation->log.histories[index].has_local_fault = true;
    suspects_add_local(&isolation->certain, index, fault, results);
}

void fault_isolation_note_degraded(struct fault_isolation *isolation, size_t index,
                                   const struct error *why, int results, bool confirmed)
{
    isolation->changed = true;
    isolation->log.histories[index].has_local_fault = true;
    suspects_add(&isolation->certain,
                 &(struct suspect){
                     PART_PORT, {{&index, 1}}, confirmed, .is_local = true, .failures = results},
                 why);
}

void fault_isolation_watch_port(struct fault_isolation *isolation, size_t index,
                                const struct error *why)
{
    isolation->changed = true;
    suspects_add(&isolation->certain_watch,
                 &(struct suspect){PART_PORT, {{&index, 1}}, .failures = 1}, why);
}

/* The ports that may take part in a retest in that scope. None may if only two had results: that is
 * one pair which the user has picked. */
static bool *find_partners(const struct fault_isolation *isolation,
                           const struct retest_rules *rules, size_t scope)
{
    const struct suspects *all = &isolation->certain;
    bool *usable = xcalloc(all->endpoint_count, sizeof(bool));
    size_t took_part = 0;
    for (size_t index = 0; index < all->endpoint_count; index++)
        took_part +=
            scope_of(isolation, index) == scope && isolation->log.histories[index].took_part;
    for (size_t index = 0; took_part > ENDS && index < all->endpoint_count; index++) {
        const struct endpoint_history *history = &isolation->log.histories[index];
        usable[index] = scope_of(isolation, index) == scope && !history->has_local_fault &&
                        (history->took_part || (rules->spare[index] && !history->kept)) &&
                        host_is_reached(all->endpoints[index].host);
    }
    return usable;
}

static bool has_evidence(const struct graph_node *node)
{
    for (struct graph_edge **edge = node->edges; *edge; edge++)
        if ((*edge)->tally.trials)
            return true;
    return false;
}

/* A port that is confirmed for something else takes part only if it has this failure too, or if
 * too few would be left without it. */
static void make_graph(const struct fault_isolation *isolation, const struct retest_rules *rules,
                       enum failure_type type, size_t scope, struct failure_graph *graph)
{
    const struct suspects *all = &isolation->certain;
    bool *usable = find_partners(isolation, rules, scope);
    size_t unconfirmed = 0;
    for (size_t index = 0; index < all->endpoint_count; index++)
        unconfirmed += usable[index] && !isolation->confirmed[index];
    for (size_t index = 0; index < all->endpoint_count; index++)
        usable[index] &= !(isolation->confirmed[index] & 1U << type) &&
                         (!isolation->confirmed[index] || unconfirmed <= ENDS ||
                          isolation->log.histories[index].types & 1U << type);
    failure_graph_init(graph, &fault_isolation_search(isolation, type, scope)->tallies, usable,
                       all->endpoint_count, all->rail_count);
    failure_graph_set_leaves(graph, isolation->topology);
    link_trials_mark_graph(isolation, type, scope, graph);
    graph->has_listed_pairs = rules->has_listed_pairs;
    for (size_t index = 0; index < all->endpoint_count; index++)
        graph->known_bad += scope_of(isolation, index) == scope && rules->known_bad[index];
    for (struct graph_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        const struct endpoint_history *history = &isolation->log.histories[node->index];
        node->usable &=
            has_evidence(node) || history->kept - history->withdrawn < MOST_WASTED_TRIALS;
    }
    free(usable);
}

static void confirm(struct fault_isolation *isolation, enum failure_type type, size_t found_in,
                    const struct finding *port)
{
    size_t index = port->sets[0].indexes[0];
    finding_add_to(&isolation->certain, port, type);
    isolation->confirmed[index] |= 1U << type;
    for (size_t scope = 0; scope < fault_isolation_scopes(isolation); scope++) {
        int64_t results = pair_tallies_remove_endpoint(
            &fault_isolation_search(isolation, type, scope)->tallies, index);
        /* The finding has counted some of these; those that a group had explained, it has not. */
        suspects_find_port(&isolation->certain, index)->failures +=
            results - (scope == found_in ? port->failures.results : 0);
    }
}

/* Confirms the ports that are proven, and plans the next round if `round` is not NULL. */
static void advance(struct fault_isolation *isolation, const struct retest_rules *rules,
                    enum failure_type type, size_t scope, struct retest_round *round)
{
    struct fault_search *search = fault_isolation_search(isolation, type, scope);
    for (bool again = true; again;) {
        struct failure_graph graph;
        struct blame blame;
        make_graph(isolation, rules, type, scope, &graph);
        blame_search(&graph, &blame);
        const struct finding *last = blame.count ? &blame.findings[blame.count - 1] : NULL;
        again = last && last->proven && last->kind == PART_PORT;
        if (again) {
            confirm(isolation, type, scope, last);
        } else if (!retest_is_worthwhile(isolation, search, &graph, &blame)) {
            search->finished = true;
        } else if (round) {
            retest_plan(&graph, &blame, search->rounds++, round);
            search->case_rounds++;
            search->quiet_rounds++;
        }
        blame_clear(&blame);
        failure_graph_clear(&graph);
    }
}

/* A port whose only trial in a role was with a confirmed port may be faulty too. */
static void retest_masked(struct fault_isolation *isolation, const struct retest_rules *rules,
                          size_t scope, struct retest_round *round)
{
    size_t count = isolation->certain.endpoint_count, rails = isolation->certain.rail_count;
    bool *idle = NULL;
    for (size_t index = 0; index < count; index++) {
        for (int role = 0; role < ENDS && scope_of(isolation, index) == scope; role++) {
            if (!isolation->masked[index][role] || isolation->confirmed[index] ||
                isolation->log.histories[index].passed_as[role])
                continue;
            idle = idle ? idle : find_partners(isolation, rules, scope);
            for (size_t step = 1; step < count && idle[index]; step++) {
                size_t other = (index + step) % count;
                if (!idle[other] || isolation->confirmed[other] || other / rails == index / rails)
                    continue;
                struct retest_pair *pair = APPEND(round->pairs, round->count);
                pair->indexes[role] = index;
                pair->indexes[!role] = other;
                idle[index] = idle[other] = false;
                isolation->masked[index][role] = isolation->masked[other][!role] = false;
            }
        }
    }
    free(idle);
}

/* A result that a link has failed says nothing of what else is on that pair's paths. */
static void retest_beside_links(struct fault_isolation *isolation, const struct retest_rules *rules,
                                size_t scope, struct retest_round *round)
{
    const struct trial_log *log = &isolation->log;
    bool *idle = NULL;
    for (struct logged_trial *each = log->list; each < log->list + log->count; each++) {
        const size_t *ends = each->trial.indexes;
        if (!each->is_masked || scope_of(isolation, ends[0]) != scope ||
            isolation->confirmed[ends[0]] || isolation->confirmed[ends[1]])
            continue;
        idle = idle ? idle : find_partners(isolation, rules, scope);
        if (!idle[ends[0]] || !idle[ends[1]])
            continue;
        *APPEND(round->pairs, round->count) =
            (struct retest_pair){{ends[0], ends[1]}, .alone_if_slow = true, .must_avoid = true};
        each->is_masked = idle[ends[0]] = idle[ends[1]] = false;
    }
    free(idle);
}

bool fault_isolation_next_round(struct fault_isolation *isolation, const struct retest_rules *rules,
                                struct retest_round *round)
{
    *round = (struct retest_round){0};
    tally_new_trials(isolation);
    link_trials_review(isolation);
    for (size_t scope = 0; scope < fault_isolation_scopes(isolation); scope++) {
        size_t before = round->count;
        for (enum failure_type type = 0; type < FAILURE_TYPES; type++) {
            const struct fault_search *search = fault_isolation_search(isolation, type, scope);
            if (failure_type_is_retested(type) && search->open && !search->finished)
                advance(isolation, rules, type, scope, round->count == before ? round : NULL);
        }
        if (round->count == before)
            retest_masked(isolation, rules, scope, round);
        if (round->count == before && rules->may_avoid_links)
            retest_beside_links(isolation, rules, scope, round);
    }
    return round->count > 0;
}

void fault_isolation_end_case(struct fault_isolation *isolation)
{
    tally_new_trials(isolation);
    for (size_t i = 0; i < FAILURE_TYPES * fault_isolation_scopes(isolation); i++) {
        struct fault_search *search = &isolation->searches[i];
        bool any = false;
        for (size_t pair = 0; pair < search->tallies.count && !any; pair++)
            any = pair_tally_total(search->tallies.list[pair]).failures > 0;
        /* Passes in a case whose failures are all explained say nothing of a later case's. */
        if (!any)
            clear_search(search);
        search->open = search->finished = false;
        search->case_rounds = search->quiet_rounds = 0;
    }
    trial_log_clear(&isolation->log);
    free(isolation->masked);
    isolation->masked = NULL;
}
