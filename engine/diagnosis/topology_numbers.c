#include "diagnosis/topology_numbers.h"

#include "diagnosis/found_links.h"

/* The first set to claim a number keeps it. The other numbers that a set had retire into it. */
static void claim_switch(struct topology *topology, int *numbers, int root, int earlier)
{
    if (root == NO_NODE || earlier == NO_SWITCH)
        return;
    struct fabric_switch *claimed = &topology->switches[earlier];
    if (!claimed->retired || claimed->became != NO_SWITCH)
        return;
    if (numbers[root] == NO_SWITCH) {
        numbers[root] = earlier;
        claimed->retired = false;
    } else {
        claimed->became = numbers[root];
    }
}

static void number_switches(struct topology *topology, const struct found_cables *found,
                            int *numbers)
{
    const struct hop_graph *graph = found->graph;
    for (size_t i = 0; i < topology->switch_count; i++)
        if (!topology->switches[i].retired && !topology->switches[i].map)
            topology->switches[i] = (struct fabric_switch){true, .became = NO_SWITCH};
    for (size_t node = 0; node < graph->node_count; node++)
        numbers[node] = NO_SWITCH;
    for (int port = 0; port < (int)topology->endpoint_count; port++)
        if (hop_graph_facts(graph, port)->ports)
            claim_switch(topology, numbers, hop_graph_root(graph, port), topology->leaves[port]);
    /* A deduction that is overturned must not pass its number to another switch. */
    for (size_t i = 0; i < graph->store->count; i++)
        for (int place = 1; place < found->paths[i].link_count; place++)
            if (graph->store->traces[i].path.vanishes_after != place - 1)
                claim_switch(topology, numbers, found->paths[i].switches[place],
                             graph->store->traces[i].path.switches[place]);
    for (size_t node = 0; node < graph->node_count; node++) {
        const struct set_facts *facts = &graph->facts[node];
        const struct found_switch *own = &found->switches[node];
        if (numbers[node] == NO_SWITCH &&
            (facts->ports || set_answers(facts) || own->first_link != NO_LINK)) {
            numbers[node] = (int)topology->switch_count;
            APPEND(topology->switches, topology->switch_count)->became = NO_SWITCH;
        }
        if (numbers[node] == NO_SWITCH)
            continue;
        struct fabric_switch *kept = &topology->switches[numbers[node]];
        kept->tier = facts->ports ? 1 : own->tier;
        kept->ports = facts->ports;
        kept->traced_up = own->left[HEADING_UP];
        kept->dead_ends = own->dead_ends;
        kept->may_be_several =
            graph->doubts_spines && kept->tier == 2 && facts->planned < 0 && set_answers(facts);
        kept->is_unreached = node >= graph->node_count - SPARE_NODES;
        kept->hides_switches = facts->lldp_port == SEVERAL;
    }
}

static void claim_link(struct topology *topology, int *links, int link, int earlier)
{
    if (link == NO_LINK)
        return;
    struct cable *claimed = &topology->cables[link_cable(earlier)];
    int *number = &links[link_cable(link)];
    if (!claimed->retired || claimed->became != NO_LINK)
        return;
    if (*number == NO_LINK) {
        *number = earlier ^ link % ENDS;
        claimed->retired = false;
    } else {
        claimed->became = *number ^ link % ENDS ^ earlier % ENDS;
    }
}

/* By earlier cable: its traces turn out to have crossed several. What was found of it may be true
 * of any of them, so none may take its number. */
static bool *find_split_cables(const struct topology *topology, const struct found_cables *found)
{
    const struct trace_store *store = topology->store;
    bool *split = xcalloc(topology->cable_count, sizeof(bool));
    int *heirs = xcalloc(topology_link_count(topology), sizeof(int)); /* a cable plus one */
    for (size_t i = 0; i < store->count; i++)
        for (int step = 0; step < found->paths[i].link_count; step++) {
            int link = found->paths[i].links[step], earlier = store->traces[i].path.links[step];
            if (link == NO_LINK || earlier == NO_LINK || store->traces[i].hops[step + 1] < 0)
                continue;
            int heir = link_cable(link) + 1, opposite = heirs[link_opposite(earlier)];
            split[link_cable(earlier)] |=
                (heirs[earlier] && heirs[earlier] != heir) ||
                (opposite && opposite != heir && !found->list[heir - 1].unpaired);
            heirs[earlier] = heir;
        }
    free(heirs);
    return split;
}

static void claim_links(struct topology *topology, const struct found_cables *found, int *links)
{
    const struct trace_store *store = topology->store;
    bool *split = find_split_cables(topology, found);
    /* What a trace showed comes before what was deduced, which may turn out otherwise. */
    for (int deduced = 0; deduced < 2; deduced++)
        for (size_t i = 0; i < store->count; i++)
            for (int step = 0; step < found->paths[i].link_count; step++) {
                int earlier = store->traces[i].path.links[step];
                if ((store->traces[i].hops[step + 1] < 0) == deduced && earlier != NO_LINK &&
                    !split[link_cable(earlier)])
                    claim_link(topology, links, found->paths[i].links[step], earlier);
            }
    free(split);
}

static void number_cables(struct topology *topology, const struct found_cables *found,
                          const struct topology_numbers *numbers)
{
    for (size_t i = 0; i < topology->cable_count; i++)
        if (!topology->cables[i].retired && !topology->cables[i].map) {
            topology->cables[i].retired = true;
            topology->cables[i].became = NO_LINK;
        }
    for (size_t i = 0; i < found->count; i++)
        numbers->links[i] = NO_LINK;
    claim_links(topology, found, numbers->links);
    for (size_t i = 0; i < found->count; i++) {
        const struct found_cable *own = &found->list[i];
        if (numbers->links[i] == NO_LINK) {
            numbers->links[i] = (int)topology_link_count(topology);
            APPEND(topology->cables, topology->cable_count)->retired = false;
        }
        struct cable *cable = &topology->cables[link_cable(numbers->links[i])];
        *cable = (struct cable){
            .became = NO_LINK, .may_be_several = own->may_be_several, .unpaired = own->unpaired};
        for (int end = 0; end < ENDS; end++) {
            int kept = (numbers->links[i] ^ end) % ENDS;
            cable->switches[kept] = numbers->switches[own->roots[end]];
            cable->crossed[kept] = own->crossed[end];
            cable->swallowed[kept] = own->swallowed[end];
        }
    }
}

static void list_links(struct topology *topology, const struct found_cables *found,
                       const struct topology_numbers *numbers)
{
    free(topology->switch_links);
    int *next = topology->switch_links = xcalloc(ENDS * found->count, sizeof(int));
    for (size_t node = 0; node < found->graph->node_count; node++) {
        if (numbers->switches[node] == NO_SWITCH)
            continue;
        struct fabric_switch *own = &topology->switches[numbers->switches[node]];
        own->links = next;
        for (int link = found->switches[node].first_link; link != NO_LINK;
             link = found->list[link_cable(link)].next_at[link % ENDS]) {
            *next = numbers->links[link_cable(link)] ^ link % ENDS;
            own->link_count++;
            own->uplinks +=
                topology->switches[topology_link_to(topology, *next++)].tier > own->tier;
        }
    }
}

static void keep_path(struct stored_trace *trace, const struct fabric_path *found, bool sprayed,
                      const struct topology_numbers *numbers)
{
    struct fabric_path *path = &trace->path;
    *path = *found;
    path->state = !trace->distance ? PATH_UNKNOWN : sprayed ? PATH_UNSTEADY : PATH_KNOWN;
    for (int place = 0; place < trace->distance; place++)
        if (path->switches[place] != NO_NODE)
            path->switches[place] = numbers->switches[path->switches[place]];
    for (int *link = path->links; link < path->links + path->link_count; link++) {
        if (*link != NO_LINK)
            *link = numbers->links[link_cable(*link)] ^ *link % ENDS;
        else if (path->state == PATH_KNOWN)
            path->state = PATH_PARTIAL;
    }
}

struct topology_numbers topology_numbers_assign(struct topology *topology,
                                                const struct found_cables *found)
{
    const struct hop_graph *graph = found->graph;
    struct topology_numbers numbers = {xcalloc(graph->node_count, sizeof(int)),
                                       xcalloc(found->count, sizeof(int))};
    number_switches(topology, found, numbers.switches);
    number_cables(topology, found, &numbers);
    list_links(topology, found, &numbers);
    for (int port = 0; port < (int)topology->endpoint_count; port++) {
        if (topology->places[port].map)
            continue;
        int leaf = topology->leaves[port] = numbers.switches[hop_graph_root(graph, port)];
        if (leaf != NO_SWITCH)
            topology->switches[leaf].sprays |= graph->spraying[port];
    }
    for (size_t i = 0; i < graph->store->count; i++)
        keep_path(&graph->store->traces[i], &found->paths[i], graph->traces[i].sprayed, &numbers);
    return numbers;
}
