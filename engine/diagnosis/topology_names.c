#include "diagnosis/topology_names.h"

#include <string.h>

#define COPY_TEXT(buffer, text) snprintf(buffer, sizeof(buffer), "%s", text)

/* Which address a switch is best called by. */
enum rank {
    RANK_NONE,
    RANK_PORT,
    RANK_GATEWAY,
    RANK_LOOPBACK
};

static void offer_address(struct fabric_switch *own, enum rank *best, struct address address,
                          enum rank rank)
{
    if (rank > *best || (rank == *best && memcmp(&address, &own->address, sizeof(address)) < 0)) {
        own->address = address;
        *best = rank;
    }
}

static void address_switches(struct topology *topology, const struct hop_graph *graph,
                             const int *numbers)
{
    const struct trace_store *store = topology->store;
    enum rank *ranks = xcalloc(topology->switch_count, sizeof(*ranks));
    for (int hop = 0; hop < (int)graph->hop_count; hop++) {
        int number = numbers[hop_graph_root(graph, hop_node(graph, hop))];
        if (graph->hops[hop].kind != HOP_ANYCAST)
            offer_address(&topology->switches[number], &ranks[number],
                          hop_graph_address(graph, hop),
                          graph->hops[hop].kind == HOP_SWITCH ? RANK_LOOPBACK : RANK_PORT);
    }
    /* A gateway's address that several leaves have names none of them. */
    int *owners = xcalloc(store->addresses.count, sizeof(int)); /* a switch plus one */
    for (int pass = 0; pass < 2; pass++)
        for (size_t port = 0; port < topology->endpoint_count; port++) {
            int address = store->first_hops[port], leaf = topology->leaves[port];
            if (address < 0 || leaf == NO_SWITCH)
                continue;
            if (pass == 0)
                owners[address] =
                    !owners[address] || owners[address] == leaf + 1 ? leaf + 1 : SEVERAL;
            else if (owners[address] != SEVERAL)
                offer_address(&topology->switches[leaf], &ranks[leaf],
                              trace_store_address(store, address), RANK_GATEWAY);
        }
    free(owners);
    free(ranks);
}

/* LLDP tells what is, and the plan only what should be. */
static void name_switches(struct topology *topology, const struct hop_graph *graph,
                          const int *numbers)
{
    for (size_t node = 0; node < graph->node_count; node++) {
        const struct set_facts *facts = &graph->facts[node];
        if (numbers[node] == NO_SWITCH)
            continue;
        struct fabric_switch *own = &topology->switches[numbers[node]];
        const struct switch_port *neighbour =
            facts->lldp_port < 0 ? NULL
                                 : endpoint_neighbour(&topology->endpoints[facts->lldp_port]);
        if (neighbour && *neighbour->name)
            COPY_TEXT(own->name, neighbour->name);
        else if (facts->planned >= 0)
            COPY_TEXT(own->name, hop_graph_planned_end(graph, facts->planned)->name);
        else if (neighbour)
            COPY_TEXT(own->name, neighbour->chassis);
    }
}

struct leaf_vote {
    const char *name;
    int lead, votes, ports;
};

/* A leaf takes the name that the plan has for most of its ports, unless another switch has it. */
static void name_leaves_by_ports(struct topology *topology)
{
    const struct link_end *planned = topology->store->planned_leaves;
    struct leaf_vote *leaves = xcalloc(topology->switch_count + 1, sizeof(*leaves));
    for (int pass = 0; planned && pass < 2; pass++)
        for (size_t port = 0; port < topology->endpoint_count; port++) {
            if (topology->leaves[port] == NO_SWITCH || !*planned[port].name)
                continue;
            struct leaf_vote *leaf = &leaves[topology->leaves[port]];
            if (pass == 0 && !leaf->lead)
                leaf->name = planned[port].name;
            bool agrees = strcmp(leaf->name, planned[port].name) == 0;
            leaf->lead += agrees ? 1 : -1;
            leaf->votes += pass && agrees;
            leaf->ports += pass;
        }
    for (size_t i = 0; i < topology->switch_count; i++) {
        struct fabric_switch *own = &topology->switches[i];
        own->named_by_ports = !*own->name && !own->map && 2 * leaves[i].votes > leaves[i].ports;
        for (size_t k = 0; own->named_by_ports && k < topology->switch_count; k++) {
            const struct fabric_switch *other = &topology->switches[k];
            if (!other->retired && !other->named_by_ports &&
                strcmp(other->name, leaves[i].name) == 0)
                own->named_by_ports = false;
        }
        if (own->named_by_ports)
            COPY_TEXT(own->name, leaves[i].name);
    }
    free(leaves);
}

/* The plan's ends, by their address and by the names of their cable's two switches. */
struct plan_index {
    struct key_index keys;
    int *ends; /* or SEVERAL */
};

struct plan_key {
    struct address address;
    char names[ENDS][sizeof(((struct link_end *)NULL)->name)];
};

static struct plan_key key_of_names(const struct link_end *near, const struct link_end *far)
{
    struct plan_key key = {0};
    memcpy(key.names[0], near->name, strlen(near->name));
    memcpy(key.names[1], far->name, strlen(far->name));
    return key;
}

static struct plan_index index_plan(const struct hop_graph *graph)
{
    struct plan_index index = {.keys = {.key_size = sizeof(struct plan_key)}};
    for (int end = 0; end < (int)graph->store->plan_count * ENDS; end++) {
        const struct link_end *planned = hop_graph_planned_end(graph, end);
        const struct plan_key keys[] = {
            key_of_names(planned, hop_graph_planned_end(graph, end ^ 1)),
            {.address = planned->address}};
        for (int i = 0; i < 2 - address_is_empty(&planned->address); i++) {
            size_t known = index.keys.count, number = (size_t)key_index_add(&index.keys, &keys[i]);
            if (number == known)
                *APPEND(index.ends, known) = end;
            else
                index.ends[number] = SEVERAL;
        }
    }
    return index;
}

static int find_end(const struct plan_index *index, struct plan_key key)
{
    int number = key_index_find(&index->keys, &key);
    return number < 0 || !index->ends ? NO_ROW : index->ends[number];
}

/* A switch that has several addresses that name no cable answers from any of its ports. */
static bool has_only_loopback(const struct set_facts *facts)
{
    return facts->has_loopback && facts->addresses[FAMILY_IPV4] <= 1 &&
           facts->addresses[FAMILY_IPV6] <= 1;
}

/* An end's address is the one that it answered from, or the mate of the other end's. */
static struct address end_address(const struct found_cables *found, const struct found_cable *cable,
                                  int end)
{
    const struct hop_graph *graph = found->graph;
    int own = cable->hops[end], other = cable->hops[!end];
    if (own >= 0 && graph->hops[own].kind != HOP_SWITCH)
        return hop_graph_address(graph, own);
    if (own == SEVERAL || other < 0 || !found->have_mates ||
        graph->hops[other].kind == HOP_SWITCH || graph->facts[cable->roots[end]].has_loopback)
        return (struct address){{0}};
    struct address mate = hop_graph_mate_address(graph, other);
    return hop_graph_find(graph, graph->hops[other].network, &mate) == NO_HOP
               ? mate
               : (struct address){{0}};
}

static void take_ports_from_plan(const struct hop_graph *graph, const struct plan_index *index,
                                 struct cable *cable, bool is_single)
{
    struct link_end *ends = cable->ends;
    int by_address[ENDS];
    for (int end = 0; end < ENDS; end++) {
        by_address[end] = find_end(index, (struct plan_key){.address = ends[end].address});
        if (by_address[end] >= 0)
            COPY_TEXT(ends[end].port, hop_graph_planned_end(graph, by_address[end])->port);
    }
    int by_names = find_end(index, key_of_names(&ends[0], &ends[1]));
    for (int end = 0; end < ENDS; end++) {
        int planned = by_address[!end] >= 0        ? by_address[!end] ^ 1
                      : is_single && by_names >= 0 ? by_names ^ end
                                                   : NO_ROW;
        if (by_address[end] >= 0 || planned < 0 ||
            strcmp(hop_graph_planned_end(graph, planned)->name, ends[end].name) != 0)
            continue;
        COPY_TEXT(ends[end].port, hop_graph_planned_end(graph, planned)->port);
        cable->ports_from_plan = true;
    }
}

void topology_names_assign(struct topology *topology, const struct found_cables *found,
                           const struct topology_numbers *numbers)
{
    address_switches(topology, found->graph, numbers->switches);
    name_switches(topology, found->graph, numbers->switches);
    name_leaves_by_ports(topology);
    struct plan_index index = index_plan(found->graph);
    for (size_t i = 0; i < found->count; i++) {
        const struct found_cable *own = &found->list[i];
        struct cable *cable = &topology->cables[link_cable(numbers->links[i])];
        for (int end = 0; end < ENDS; end++) {
            const struct fabric_switch *at =
                &topology->switches[numbers->switches[own->roots[end]]];
            struct link_end *kept = &cable->ends[(numbers->links[i] ^ end) % ENDS];
            kept->address = has_only_loopback(&found->graph->facts[own->roots[end]])
                                ? at->address
                                : end_address(found, own, end);
            if (address_is_empty(&kept->address) && !at->may_be_several)
                kept->switch_address = at->address;
            COPY_TEXT(kept->name, at->name);
        }
        int first = found_cables_between(found, own->roots[0], own->roots[1]);
        take_ports_from_plan(found->graph, &index, cable,
                             found_cables_parallel(found, first) == NO_LINK);
    }
    key_index_clear(&index.keys);
    free(index.ends);
}
