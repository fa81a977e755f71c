#include "diagnosis/topology_json.h"

#include <inttypes.h>

#include "diagnosis/topology_subnets.h"

static void put_switches(const struct topology *topology, cJSON *list)
{
    for (int number = 0; number < (int)topology->switch_count; number++) {
        const struct fabric_switch *own = &topology->switches[number];
        if (own->retired)
            continue;
        cJSON *json = json_push(list, cJSON_CreateObject());
        topology_switch_to_json(topology, number, json);
        json_add_int(json, "ports", own->ports);
        json_add_int(json, "uplinks", own->uplinks);
    }
}

static void put_host_cable(const struct topology *topology, size_t port, const char *interface,
                           const struct switch_port *neighbour, cJSON *list)
{
    const struct endpoint *endpoint = &topology->endpoints[port];
    int leaf = topology_leaf(topology, port);
    struct link_end near = {0}, far = {.address = topology_first_hop(topology, port)};
    if (endpoint->port->address_count)
        near.address = endpoint->port->addresses[0].address;
    snprintf(near.name, sizeof(near.name), "%s", endpoint->host->name);
    snprintf(near.port, sizeof(near.port), "%.47s",
             *interface ? interface : endpoint->port->device);
    snprintf(far.name, sizeof(far.name), "%s",
             *neighbour->name ? neighbour->name : topology->switches[leaf].name);
    snprintf(far.port, sizeof(far.port), "%s", neighbour->port);

    cJSON *json = json_push(list, cJSON_CreateObject());
    cJSON *from = json_add(json, "from", cJSON_CreateObject());
    link_end_to_json(&near, from);
    json_add(from, "switch", cJSON_CreateNull());
    endpoint_to_json(endpoint, from);
    cJSON *to = json_add(json, "to", cJSON_CreateObject());
    link_end_to_json(&far, to);
    json_add_int(to, "switch", leaf);
}

/* A bond has a cable for each member. */
static void put_host_cables(const struct topology *topology, cJSON *list)
{
    for (size_t index = 0; index < topology->endpoint_count; index++) {
        const struct port *port = topology->endpoints[index].port;
        if (!port || topology_leaf(topology, index) == NO_SWITCH || topology->places[index].map)
            continue;
        const struct bond *bond = &port->hardware.bond;
        if (!bond->member_count)
            put_host_cable(topology, index, port->interface, &port->hardware.switch_port, list);
        for (size_t i = 0; i < bond->member_count; i++)
            put_host_cable(topology, index, bond->members[i].interface,
                           &bond->members[i].switch_port, list);
    }
}

static void put_cables(const struct topology *topology, cJSON *list)
{
    for (size_t i = 0; i < topology->cable_count; i++) {
        if (topology->cables[i].retired || topology->cables[i].map)
            continue;
        cJSON *json = json_push(list, cJSON_CreateObject());
        topology_link_to_json(topology, topology_upward_link(topology, (int)i), json);
        json_add_int(json, "cable", (int64_t)i);
        if (topology->cables[i].may_be_several)
            json_put_flag(json, "may_be_several", true);
    }
}

/* A switch's aggregation node is inside it, and has no cable. */
static void put_subnet_cables(const struct topology *topology, const struct subnet_map *map,
                              cJSON *list)
{
    for (int port = 0; port < (int)map->subnet->port_count; port++) {
        const struct subnet_node *node = subnet_node_of(map->subnet, port);
        if (!subnet_map_starts_cable(topology, map, port) ||
            (node->type == NODE_ADAPTER && !subnet_node_is_host(node)))
            continue;
        cJSON *json = json_push(list, cJSON_CreateObject());
        subnet_map_cable_to_json(map, port, json);
        if (map->link_of[port] != NO_LINK)
            json_add_int(json, "cable", link_cable(map->link_of[port]));
    }
}

cJSON *topology_json_add_finding(cJSON *json, enum severity severity, const struct endpoint *where,
                                 const struct error *finding)
{
    cJSON *item = json_push(json_array(json, "findings"), cJSON_CreateObject());
    json_put_text(item, "severity", severity == SEVERITY_PROBLEM ? "problem" : "note");
    endpoint_to_json(where ? where : &(struct endpoint){0}, item);
    json_add_known(item, "cause", finding->cause ? cause_name(finding->cause) : "");
    json_put_text(item, "message", finding->message);
    json_put_text(item, "advice", error_advice(finding));
    return item;
}

/* The answers come back over the same cable, so the traces do not tell which direction is dead. It
 * takes the cables that traces went up by, or the others, as `climbed` says. */
static void find_dead_cables(const struct topology *topology, enum severity severity, bool climbed,
                             cJSON *json)
{
    for (size_t i = 0; i < topology->cable_count; i++) {
        const struct cable *cable = &topology->cables[i];
        int64_t swallowed = cable->swallowed[0] + cable->swallowed[1];
        if (cable->retired || swallowed < FEWEST_VANISHED)
            continue;
        int link = topology_upward_link(topology, (int)i);
        if ((cable->swallowed[link % ENDS] == 0 && cable->crossed[link % ENDS] > 0) != climbed)
            continue;
        struct error finding;
        error_set(&finding, CAUSE_UNREACHABLE,
                  "%s: %" PRId64 " traces entered this cable, and had no answer from beyond it",
                  topology_link_label(topology, link, true).text, swallowed);
        error_advise(&finding, "Check the cable and its two switch ports. 'test: paths' shows "
                               "whether RDMA crosses it.");
        cJSON *item = topology_json_add_finding(json, severity, NULL, &finding);
        topology_link_to_json(topology, link, json_put(item, "link", cJSON_CreateObject()));
    }
}

/* A dead link takes about as many traces as each of the others. */
static void find_dead_ends(const struct topology *topology, enum severity severity, cJSON *json)
{
    for (int number = 0; number < (int)topology->switch_count; number++) {
        const struct fabric_switch *own = &topology->switches[number];
        int64_t passed = 0;
        for (int i = 0; !own->retired && i < own->link_count; i++)
            passed += topology_cable_of(topology, own->links[i])->crossed[own->links[i] % ENDS];
        if (own->retired || own->dead_ends < FEWEST_VANISHED ||
            4 * own->dead_ends * own->link_count < passed)
            continue;
        struct error finding;
        error_set(&finding, CAUSE_UNREACHABLE,
                  "%s: %" PRId64 " traces reached this switch, and had no answer from beyond it. "
                  "The cable that they took is not known",
                  topology_switch_label(topology, number).text, own->dead_ends);
        error_advise(&finding, "Look at its routes, and at its ports that are not listed here.");
        cJSON *item = topology_json_add_finding(json, severity, NULL, &finding);
        topology_switch_to_json(topology, number, json_put(item, "switch", cJSON_CreateObject()));
    }
}

struct path_counts {
    size_t all, unknown, unsteady, partial;
    struct flow_key example; /* of the unknown */
};

static struct path_counts count_paths(const struct topology *topology)
{
    struct path_counts counts = {0};
    for (size_t i = 0; i < topology_flow_count(topology); i++) {
        struct flow_key flow = topology_flow(topology, i);
        struct fabric_path path = topology_path(topology, flow);
        if (flow.from % topology->rail_count != flow.to % topology->rail_count)
            continue;
        counts.all++;
        counts.unsteady += path.state == PATH_UNSTEADY;
        counts.partial += path.state == PATH_PARTIAL && path.vanishes_after < 0;
        if (path.state == PATH_UNKNOWN && path.switches[0] == NO_SWITCH && !counts.unknown++)
            counts.example = flow;
    }
    return counts;
}

static void find_unseen_paths(const struct topology *topology, enum severity severity, cJSON *json)
{
    struct path_counts counts = count_paths(topology);
    struct error finding;
    if (counts.unknown) {
        error_set(&finding, CAUSE_UNREACHABLE,
                  "%zu of %zu flows could not be traced, such as from %s to %s: UDP datagrams did "
                  "not cross, or took ways of different lengths",
                  counts.unknown, counts.all,
                  endpoint_label(&topology->endpoints[counts.example.from]).text,
                  endpoint_label(&topology->endpoints[counts.example.to]).text);
        error_advise(&finding,
                     "Check the routes between them, and let the hosts' firewalls pass UDP "
                     "on these interfaces.");
        topology_json_add_finding(json, severity, NULL, &finding);
    }
    if (counts.unsteady) {
        error_set(&finding, CAUSE_NONE, "%zu of %zu traced flows do not keep to one path",
                  counts.unsteady, counts.all);
        error_advise(&finding,
                     "Nothing, if the switches are meant to spray packets. A fault between "
                     "them cannot be put down to one cable.");
        topology_json_add_finding(json, SEVERITY_NOTE, NULL, &finding);
    }
    if (counts.partial) {
        error_set(&finding, CAUSE_NONE, "%zu of %zu traced flows cross a cable that is not known",
                  counts.partial, counts.all);
        error_advise(&finding, "Let every switch answer with ICMP from the port by which a packet "
                               "came in, or give --cabling a plan with addresses.");
        topology_json_add_finding(json, SEVERITY_NOTE, NULL, &finding);
    }
}

static void find_doubted_spine(const struct topology *topology, cJSON *json)
{
    for (int number = 0; (size_t)number < topology->switch_count; number++) {
        if (!topology->switches[number].may_be_several)
            continue;
        struct error finding;
        error_set(&finding, CAUSE_NONE,
                  "%s is one spine with parallel cables, or stands for several whose leaves "
                  "answer from any uplink",
                  topology_switch_label(topology, number).text);
        error_advise(&finding, "Give --cabling a plan with addresses.");
        topology_json_add_finding(json, SEVERITY_NOTE, NULL, &finding);
        return;
    }
}

cJSON *topology_to_json(const struct topology *topology, enum severity lost_traces)
{
    cJSON *json = cJSON_CreateObject();
    put_switches(topology, json_add(json, "switches", cJSON_CreateArray()));
    cJSON *links = json_add(json, "links", cJSON_CreateArray());
    put_cables(topology, links);
    put_host_cables(topology, links);
    for (size_t i = 0; i < topology->map_count; i++)
        put_subnet_cables(topology, topology->maps[i], links);
    json_add(json, "findings", cJSON_CreateArray());
    find_dead_cables(topology, lost_traces, false, json);
    find_dead_ends(topology, lost_traces, json);
    /* Those cables may only have had their answers lost in one of the above. */
    if (!json_array(json, "findings")->child)
        find_dead_cables(topology, lost_traces, true, json);
    find_unseen_paths(topology, lost_traces, json);
    find_doubted_spine(topology, json);
    return json;
}
