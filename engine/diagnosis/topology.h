/* The switches and cables between a run's ports, and the path of each flow over them, as far as
 * they are known. What is not known stays unknown.
 *
 * A cable has two links, one for each direction. Switches, cables and links are numbered from 0,
 * and a number never comes to mean another one. More evidence may show that two of them are one, or
 * that one was a mistake. That one is then `retired`: no path has it, and loops skip it.
 * topology_current_link() and topology_current_switch() follow a number that was kept. */
#pragma once

#include "model/link_end.h"
#include "model/trace.h"
#include "model/worker_job.h"

enum {
    NO_SWITCH = -1,
    NO_LINK = -1,
    MOST_PATH_LINKS = MOST_HOPS - 1,
    /* Fewer traces that stop may have met a router at its limit. */
    FEWEST_VANISHED = 3,
    /* When it has so many traces, it forgets the oldest quarter. */
    TRACE_ROOM = 131072,
    TRACE_ROOM_PER_PORT = 96
};

/* One direction of one connection. The ports are endpoint indexes. */
struct flow_key {
    size_t from, to;
    uint32_t label;
    uint32_t class; /* flow_key_class() of its case */
};

struct subnet_map;

struct fabric_switch {
    bool retired;
    int became;             /* if it is; NO_SWITCH if it was a mistake */
    char name[64];          /* empty if unknown */
    char guid[20];          /* likewise */
    struct address address; /* one of its own, by which it is called; empty if it never answered */
    int tier;               /* 1 for a leaf, 2 for a spine, 3 above those; 0 if unknown */
    int ports;              /* of the run's hosts, that are cabled to it */
    int uplinks;            /* cables to a higher tier */
    /* How many traces left it upwards. With n uplinks, one is missed (1 - 1/n) ^ this often. */
    int64_t traced_up;
    /* How many traces reached it and no further, by a link that is not known. */
    int64_t dead_ends;
    /* It is its leaves' one spine, with parallel cables. Or it stands for several spines, and the
     * leaves answer from any uplink: a flow's way down is then not the one that its path has. */
    bool may_be_several;
    /* It stands for wherever a dead uplink leads, which may be a switch that has another number. */
    bool is_unreached;
    bool sprays;         /* the flows that leave it do not keep to one path */
    bool named_by_ports; /* only the plan's rows for its hosts tell its name, so that is no proof */
    bool hides_switches; /* LLDP names several switches for its ports: layer 2 lies between */
    /* The links that leave it. */
    const int *links;
    int link_count;
    const struct subnet_map *map; /* of its InfiniBand subnet; NULL if traces or LLDP found it */
};

struct cable {
    bool retired;
    int became; /* the link that its first link has become, or NO_LINK */
    /* Its first link goes from end 0 to end 1. A switch that never answers is known only as the far
     * end of a cable, so it may appear as several. */
    int switches[ENDS];
    struct link_end ends[ENDS];
    /* By link: how many traces crossed it, and how many entered it and did not come out. A link
     * with neither is known only from its opposite. */
    int64_t crossed[ENDS], swallowed[ENDS];
    /* Its switches answer from a loopback address, so parallel cables would look like one. */
    bool may_be_several;
    /* It is one of several with unrelated addresses, so its two links may be of two of them. A link
     * is then told only by the end that it enters. */
    bool unpaired;
    bool ports_from_plan; /* no address told its ports: the plan has one cable between the two */
    const struct subnet_map *map; /* as for a switch */
    int ports[ENDS];              /* with a map: the places of its ends in that subnet */
};

enum path_state {
    PATH_UNTRACED,
    PATH_UNKNOWN,  /* it was traced, and not even its length is known */
    PATH_UNSTEADY, /* its packets take several ways; only its two leaves are known */
    PATH_PARTIAL,  /* some of its links are NO_LINK */
    PATH_KNOWN     /* under one leaf, it has no links */
};

/* Without the hosts' own cables. Link i goes from switch i to switch i + 1. */
struct fabric_path {
    enum path_state state;
    int link_count;
    int links[MOST_PATH_LINKS];
    int switches[MOST_HOPS]; /* NO_SWITCH where unknown */
    /* The place in `switches` of the last that its trace reached, if it went no further; else -1.
     * It is no proof of a dead flow, since the answers may have been lost on their way back. */
    int vanishes_after;
};

/* Where a port is in an InfiniBand subnet. Zeroed, it is in none that is known. */
struct subnet_place {
    const struct subnet_map *map;
    int port;
};

struct topology {
    const struct endpoint *endpoints; /* by endpoint index; they must outlive it */
    size_t endpoint_count, rail_count;
    struct fabric_switch *switches;
    struct cable *cables; /* between switches */
    size_t switch_count, cable_count;
    int64_t version; /* grows with each topology_update() that had anything new */

    struct subnet_map **maps; /* see topology_subnets.h */
    size_t map_count;
    struct subnet_place *places; /* by endpoint index */

    bool has_parallel_cables;
    bool has_mates; /* the two addresses of a cable tell each other, as in a /31 */
    int *leaves;    /* by endpoint index */
    int *switch_links;
    struct trace_store *store;
};

/* It starts with the leaves that LLDP tells of. */
void topology_init(struct topology *topology, const struct endpoint *endpoints,
                   size_t endpoint_count, size_t rail_count);
void topology_clear(struct topology *topology);

/* Evidence. It shows in the queries after topology_update(), which takes time in proportion to all
 * the traces so far. */
void topology_add_traces(struct topology *topology, size_t from, size_t to, uint32_t class,
                         const struct trace_request *request, const struct traces *traces);
/* A row of the cable plan, between two switches. It names the switches and ports that have its
 * addresses, and adds no cable. */
void topology_add_planned(struct topology *topology, const struct link_end ends[ENDS]);
/* The switch to which the plan cables a port. It names a leaf that has no other name. */
void topology_add_planned_leaf(struct topology *topology, size_t port, const char *name);
void topology_update(struct topology *topology);

/* All in a case's parameters, besides its ports and labels, that may change a flow's path. */
uint32_t flow_key_class(const struct params *params);
struct fabric_path topology_path(const struct topology *topology, struct flow_key flow);
/* The flows that were traced, from the oldest. Their places hold until more are added. */
size_t topology_flow_count(const struct topology *topology);
struct flow_key topology_flow(const struct topology *topology, size_t place);
/* Whether tracing it again would tell nothing new. */
bool topology_has_traced(const struct topology *topology, struct flow_key flow);
bool topology_knows_first_hop(const struct topology *topology, size_t port);
/* Whether the leaves of both ports were traced so often that a spine's answer tells the way down.
 */
bool topology_knows_last_hop(const struct topology *topology, struct flow_key flow);
/* The address from which the port's leaf answers it; empty if unknown. */
struct address topology_first_hop(const struct topology *topology, size_t port);
/* Whether any trace has passed a router. */
bool topology_has_routers(const struct topology *topology);
/* Whether two rails are not known to be one network, though their traces have an address in common:
 * either they share switches, or they reuse addresses. A trace from one to the other tells. */
bool topology_rails_in_doubt(const struct topology *topology, size_t rail, size_t other);

static inline int topology_leaf(const struct topology *topology, size_t port)
{
    return topology->leaves[port];
}

static inline bool topology_in_one_subnet(const struct topology *topology, size_t a, size_t b)
{
    return topology->places[a].map && topology->places[a].map == topology->places[b].map;
}

static inline size_t topology_link_count(const struct topology *topology)
{
    return ENDS * topology->cable_count;
}

static inline int link_cable(int link)
{
    return link / ENDS;
}

static inline int link_opposite(int link)
{
    return link ^ 1;
}

static inline const struct cable *topology_cable_of(const struct topology *topology, int link)
{
    return &topology->cables[link_cable(link)];
}

static inline int topology_link_from(const struct topology *topology, int link)
{
    return topology_cable_of(topology, link)->switches[link % ENDS];
}

static inline int topology_link_to(const struct topology *topology, int link)
{
    return topology_link_from(topology, link_opposite(link));
}

/* The cable's link from the lower tier to the higher. */
static inline int topology_upward_link(const struct topology *topology, int cable)
{
    const int *ends = topology->cables[cable].switches;
    return ENDS * cable + (topology->switches[ends[0]].tier > topology->switches[ends[1]].tier);
}

static inline bool topology_doubts_spine(const struct topology *topology, int link)
{
    const int *ends = topology_cable_of(topology, link)->switches;
    return topology->switches[ends[0]].may_be_several || topology->switches[ends[1]].may_be_several;
}

/* The end from which the link leaves. */
static inline const struct link_end *topology_link_end(const struct topology *topology, int link)
{
    return &topology_cable_of(topology, link)->ends[link % ENDS];
}

/* What a number that was kept stands for today; NO_LINK or NO_SWITCH if it was a mistake. */
int topology_current_link(const struct topology *topology, int link);
int topology_current_switch(const struct topology *topology, int number);
/* Those that are not retired. */
size_t topology_count_cables(const struct topology *topology);

/* Its name, else its address, else "the leaf of gpu01:mlx5_0:1" or "a switch that does not
 * answer". */
struct phrase topology_switch_label(const struct topology *topology, int number);
/* "leaf1 swp53 -> spine3 swp1"; with `both_ways`, "<->". */
struct phrase topology_link_label(const struct topology *topology, int link, bool both_ways);
/* Add the members `from` and `to`; and `id`, `name`, `guid`, `address` and `tier`. */
void topology_link_to_json(const struct topology *topology, int link, cJSON *json);
void topology_switch_to_json(const struct topology *topology, int number, cJSON *json);
