#include "diagnosis/unseen_paths.h"

#include <string.h>

#include "diagnosis/flow_ranking.h"
#include "diagnosis/trace_store.h"

enum {
    FEWEST_ROUNDS = 3,
    MOST_ROUNDS = 8,
    FEWEST_FAILED_AGAIN = 2
};

struct pair_blame {
    struct pair_tallies tallies;
    struct failure_graph graph;
    struct blame blame;
};

static bool has_failed(const struct unseen_search *search, const struct flow_trial *flow)
{
    return flow->first.has & 1U << search->fault;
}

bool unseen_paths_fail(const struct unseen_search *search)
{
    int count = 0;
    for (size_t i = 0; i < search->count; i++)
        count +=
            has_failed(search, search->flows[i]) && search->flows[i]->again[search->fault].failures;
    return count >= FEWEST_FAILED_AGAIN;
}

static void blame_pairs(const struct unseen_search *search, struct pair_blame *found)
{
    *found = (struct pair_blame){0};
    for (size_t i = 0; i < search->count; i++) {
        struct flow_key key = search->flows[i]->key;
        pair_tallies_add(
            &found->tallies,
            &(struct logged_trial){.trial = {{key.from, key.to}, .needs_suspect = true}},
            has_failed(search, search->flows[i]));
    }
    failure_graph_init(&found->graph, &found->tallies, search->usable,
                       search->topology->endpoint_count, search->topology->rail_count);
    failure_graph_set_leaves(&found->graph, search->topology);
    blame_search(&found->graph, &found->blame);
}

static void pair_blame_clear(struct pair_blame *found)
{
    blame_clear(&found->blame);
    failure_graph_clear(&found->graph);
    pair_tallies_clear(&found->tallies);
}

static bool places_all(const struct unseen_search *search, const struct finding *finding)
{
    bool all = finding->kind == PART_GROUP;
    for (size_t port = 0; all && port < search->topology->endpoint_count; port++)
        all = !search->usable[port] || endpoint_set_has(&finding->sets[0], port) ||
              endpoint_set_has(&finding->sets[1], port);
    return all;
}

void unseen_paths_plan(const struct unseen_search *search, int number, struct retest_round *round)
{
    struct pair_blame found;
    blame_pairs(search, &found);
    /* Several groups may be pieces of one, and a port in neither set has not been placed yet. */
    bool is_open = number < FEWEST_ROUNDS || failure_graph_total(&found.graph).failures ||
                   found.blame.count != 1 || !places_all(search, &found.blame.findings[0]);
    if (is_open && number < MOST_ROUNDS)
        retest_plan(&found.graph, &found.blame, number, round);
    pair_blame_clear(&found);
}

static bool joins(const struct unseen_finding *finding, struct flow_key flow)
{
    const struct endpoint_set *sets = finding->sets;
    return (endpoint_set_has(&sets[0], flow.from) && endpoint_set_has(&sets[1], flow.to)) ||
           (endpoint_set_has(&sets[1], flow.from) && endpoint_set_has(&sets[0], flow.to));
}

static bool ends_at_leaf(const struct topology *topology, struct flow_key flow)
{
    struct fabric_path path = topology_path(topology, flow);
    return path.vanishes_after == 0 && path.links[0] == NO_LINK;
}

/* A fault of one direction spares the flows of the other, which would halve its share. */
static void add_up(const struct unseen_search *search, struct unseen_finding *finding)
{
    const struct topology *topology = search->topology;
    struct tally by_set[ENDS] = {{0}}, again = {0};
    int traced = 0, ended = 0;
    for (size_t i = 0; i < search->count; i++) {
        const struct flow_trial *flow = search->flows[i];
        struct tally one = {1, has_failed(search, flow)};
        if (finding->kind == PART_RAIL ? flow_parts_of(topology, flow->key, false).stays_in_leaf
                                       : !joins(finding, flow->key)) {
            finding->others = tally_plus(finding->others, one);
            continue;
        }
        int set = finding->kind != PART_RAIL && endpoint_set_has(&finding->sets[1], flow->key.from);
        /* Fresh flows were chosen for their paths. */
        if (!flow->is_fresh)
            by_set[set] = tally_plus(by_set[set], one);
        if (!one.failures)
            continue;
        again = tally_plus(again, flow->again[search->fault]);
        finding->mean = flow->first;
        traced += topology_has_traced(topology, flow->key);
        ended += ends_at_leaf(topology, flow->key);
    }
    for (int set = 0; set < ENDS; set++)
        if (by_set[set].failures)
            finding->own = tally_plus(finding->own, by_set[set]);
    finding->keeps_to_labels = failures_keep_to_labels(again, finding->own);
    finding->ends_at_leaves = search->fault == FLOW_DEAD && ended && 10 * ended >= 9 * traced;
}

static bool has_switch_named(const struct topology *topology, const char *name, bool with_dead_ends)
{
    for (const struct fabric_switch *each = topology->switches;
         each < topology->switches + topology->switch_count; each++)
        if (!each->retired && strcmp(each->name, name) == 0 && (each->dead_ends || !with_dead_ends))
            return true;
    return false;
}

/* The one switch of the plan that no trace has reached, though two of its leaves or more send
 * traces that are never heard of again. */
static void find_planned_switch(const struct topology *topology, struct unseen_finding *finding)
{
    const struct trace_store *store = topology->store;
    const char *name = NULL, *leaf = NULL;
    bool has_two_leaves = false;
    for (size_t end = 0; end < ENDS * store->plan_count; end++) {
        const char *near = store->plan[end / ENDS].ends[end % ENDS].name,
                   *far = store->plan[end / ENDS].ends[!(end % ENDS)].name;
        if (!has_switch_named(topology, near, true) || has_switch_named(topology, far, false))
            continue;
        if (name && strcmp(name, far) != 0)
            return;
        has_two_leaves |= leaf && strcmp(leaf, near) != 0;
        name = far;
        leaf = near;
    }
    if (!has_two_leaves)
        return;
    finding->kind = PART_SWITCH;
    snprintf(finding->planned_switch, sizeof(finding->planned_switch), "%s", name);
}

static void clear_sets(struct unseen_finding *finding)
{
    free(finding->sets[0].indexes);
    free(finding->sets[1].indexes);
}

/* Keeps the set in order. */
static void add_port(struct endpoint_set *set, size_t index)
{
    *APPEND(set->indexes, set->count) = index;
    for (size_t at = set->count - 1; at > 0 && set->indexes[at - 1] > index; at--) {
        set->indexes[at] = set->indexes[at - 1];
        set->indexes[at - 1] = index;
    }
}

static bool is_within(const struct endpoint_set *set, const struct endpoint_set *whole)
{
    for (size_t i = 0; i < set->count; i++)
        if (!endpoint_set_has(whole, set->indexes[i]))
            return false;
    return true;
}

/* An earlier group may lack the partners that its smaller set had not met. A later one whose
 * smaller set is part of that adds them. */
static bool widen_earlier(struct unseen_findings *findings, const struct unseen_finding *later)
{
    int small = later->sets[1].count < later->sets[0].count;
    const struct endpoint_set *partners = &later->sets[!small];
    for (struct unseen_finding *each = findings->list; each < findings->list + findings->count;
         each++) {
        int own = each->sets[1].count < each->sets[0].count;
        if (each->kind != PART_GROUP || later->kind != PART_GROUP || each->fault != later->fault ||
            !is_within(&later->sets[small], &each->sets[own]))
            continue;
        size_t before = each->sets[!own].count;
        for (size_t i = 0; i < partners->count; i++)
            if (!endpoint_set_has(&each->sets[0], partners->indexes[i]) &&
                !endpoint_set_has(&each->sets[1], partners->indexes[i]))
                add_port(&each->sets[!own], partners->indexes[i]);
        if (each->sets[!own].count > before)
            return true;
    }
    return false;
}

/* Failures that keep to their labels are no port's, unless it is a bond. Those that do not may be,
 * unless several ports on each side have them. Takes the finding. */
static bool keep(const struct unseen_search *search, struct unseen_finding *finding,
                 struct unseen_findings *findings)
{
    add_up(search, finding);
    bool has_bond = false;
    for (int end = 0; end < ENDS && finding->kind != PART_RAIL; end++)
        has_bond |= finding->sets[end].count == 1 &&
                    search->topology->endpoints[finding->sets[end].indexes[0]]
                        .port->hardware.bond.member_count;
    if (finding->keeps_to_labels ? has_bond && finding->kind != PART_PAIR
                                 : finding->sets[0].count < 2 || finding->sets[1].count < 2) {
        clear_sets(finding);
        return false;
    }
    if (finding->ends_at_leaves && finding->keeps_to_labels)
        find_planned_switch(search->topology, finding);
    if (widen_earlier(findings, finding))
        clear_sets(finding);
    else
        *APPEND(findings->list, findings->count) = *finding;
    return true;
}

/* One port and its partners, if it is in all the pairs that failed; else the rail. */
static struct unseen_finding finding_of_all(const struct unseen_search *search,
                                            const struct failure_graph *graph)
{
    struct unseen_finding finding = {PART_RAIL, .fault = search->fault, .is_of_this_case = true};
    int failures = 0;
    for (size_t i = 0; i < graph->edge_count; i++)
        failures += graph->edges[i].tally.failures;
    for (const struct graph_node *node = graph->nodes; node < graph->nodes + graph->node_count;
         node++) {
        int own = 0;
        for (struct graph_edge **edge = node->edges; *edge; edge++)
            own += (*edge)->tally.failures;
        if (own < failures)
            continue;
        add_port(&finding.sets[0], node->index);
        for (const struct graph_node *other = graph->nodes;
             other < graph->nodes + graph->node_count; other++) {
            const struct graph_edge *edge = other == node ? NULL : graph_edge_between(node, other);
            if (edge && edge->tally.failures)
                add_port(&finding.sets[1], other->index);
        }
        finding.kind = finding.sets[1].count > 1 ? PART_GROUP : PART_PAIR;
        return finding;
    }
    add_port(&finding.sets[0], search->flows[0]->key.from);
    return finding;
}

void unseen_paths_conclude(const struct unseen_search *search, struct unseen_findings *findings)
{
    struct pair_blame found;
    blame_pairs(search, &found);
    /* Where failures are left over, the groups are only the pairs that happened to be tried. */
    int left = failure_graph_total(&found.graph).failures, in_groups = 0;
    for (size_t i = 0; i < found.blame.count; i++)
        *(found.blame.findings[i].kind == PART_GROUP ? &in_groups : &left) +=
            found.blame.findings[i].own.failures;
    bool has_groups = false;
    for (size_t i = 0; i < found.blame.count && 10 * left <= in_groups; i++) {
        struct finding *group = &found.blame.findings[i];
        if (group->kind != PART_GROUP)
            continue;
        has_groups |= keep(search,
                           &(struct unseen_finding){PART_GROUP,
                                                    {group->sets[0], group->sets[1]},
                                                    search->fault,
                                                    .is_of_this_case = true},
                           findings);
        memset(group->sets, 0, sizeof(group->sets));
    }
    if (!has_groups && left + in_groups > 0) {
        struct unseen_finding finding = finding_of_all(search, &found.graph);
        keep(search, &finding, findings);
    }
    pair_blame_clear(&found);
}

/* A rail's finding would hide every later fault of a port whose leaf is not known. */
static bool may_meet(const struct unseen_finding *finding, const struct topology *topology,
                     struct flow_key flow)
{
    struct flow_parts parts = flow_parts_of(topology, flow, false);
    if (finding->kind == PART_GROUP || finding->kind == PART_PAIR)
        return joins(finding, flow);
    if (parts.stays_in_leaf)
        return false;
    if (finding->kind == PART_SWITCH && parts.is_complete)
        return false;
    return flow.from % topology->rail_count == finding->sets[0].indexes[0] % topology->rail_count &&
           (finding->is_of_this_case || (topology_leaf(topology, flow.from) != NO_SWITCH &&
                                         topology_leaf(topology, flow.to) != NO_SWITCH));
}

struct unseen_finding *unseen_findings_crossed(const struct unseen_findings *findings,
                                               const struct topology *topology,
                                               struct flow_key flow, unsigned faults)
{
    for (struct unseen_finding *each = findings->list; each < findings->list + findings->count;
         each++)
        if (faults & 1U << each->fault && may_meet(each, topology, flow))
            return each;
    return NULL;
}

void unseen_findings_place(struct unseen_findings *findings, size_t port, size_t partner)
{
    for (struct unseen_finding *each = findings->list; each < findings->list + findings->count;
         each++) {
        struct endpoint_set *sets = each->sets, *set = &sets[endpoint_set_has(&sets[1], partner)];
        if (each->kind != PART_GROUP || each->keeps_to_labels || !endpoint_set_has(set, partner) ||
            endpoint_set_has(&sets[0], port) || endpoint_set_has(&sets[1], port))
            continue;
        add_port(set, port);
    }
}

void unseen_findings_clear(struct unseen_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        clear_sets(&findings->list[i]);
    free(findings->list);
    *findings = (struct unseen_findings){0};
}
