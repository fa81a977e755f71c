#include "diagnosis/subnet_findings.h"

#include "base/key_index.h"
#include "diagnosis/counter_notes.h"
#include "diagnosis/degraded_cables.h"
#include "diagnosis/stray_ports.h"

/* Saved output has no states, but only an active port has a LID. */
static bool is_inactive(const struct subnet *subnet, int port)
{
    const struct subnet_port *own = &subnet->ports[port];
    if (own->state == LINK_STATE_UNKNOWN)
        return subnet->is_saved && own->peer != NO_SUBNET_PORT && !own->lid &&
               link_mode_rate(own->mode) && subnet_node_of(subnet, port)->type != NODE_SWITCH;
    return own->state == LINK_INIT || own->state == LINK_ARMED;
}

static bool lacks_manager(const struct subnet *subnet)
{
    bool any_inactive = false;
    for (int port = 0; port < (int)subnet->port_count; port++) {
        const struct subnet_port *own = &subnet->ports[port];
        if (own->state == LINK_ACTIVE || (own->state == LINK_STATE_UNKNOWN && own->lid))
            return false;
        any_inactive |= is_inactive(subnet, port);
    }
    return any_inactive;
}

static void find_inactive(const struct subnet_report *report)
{
    const struct subnet *subnet = report->map->subnet;
    struct error finding;
    if (lacks_manager(subnet)) {
        struct link_end end = subnet_map_end(report->map, 0);
        error_set(&finding, CAUSE_NO_SUBNET_MANAGER, "no port is active in the subnet of %s",
                  *end.name ? end.name : end.guid);
        subnet_report_whole(report, SEVERITY_PROBLEM, &finding);
        return;
    }
    for (int port = 0; port < (int)subnet->port_count; port++) {
        int peer = subnet->ports[port].peer;
        if (peer == NO_SUBNET_PORT && subnet->ports[port].state > LINK_DOWN) {
            error_set(&finding, CAUSE_PORT_DOWN,
                      "it has a link, and nothing answers at its far end");
            error_advise(&finding, "Look at the host or the switch that its cable leads to.");
        } else if (subnet_map_starts_cable(report->topology, report->map, port) &&
                   (is_inactive(subnet, port) || is_inactive(subnet, peer))) {
            error_set(&finding, CAUSE_PORT_DOWN, "it has a link, and is not active");
            error_advise(
                &finding,
                "If that lasts, the subnet manager's log says why it leaves this port out.");
        } else {
            continue;
        }
        subnet_report_cable(report, port, "inactive", &finding);
    }
}

/* Of the GUIDs of one kind: by each, the first port that has it. */
struct guid_owners {
    struct key_index guids;
    int *ports;
};

/* The earlier port with that GUID, or NO_SUBNET_PORT. */
static int claim(struct guid_owners *owners, uint64_t guid, int port)
{
    size_t known = owners->guids.count;
    int number = guid ? key_index_add(&owners->guids, &guid) : -1;
    if (number < 0 || (size_t)number < known)
        return number < 0 ? NO_SUBNET_PORT : owners->ports[number];
    owners->ports[number] = port;
    return NO_SUBNET_PORT;
}

static void find_duplicates(const struct subnet_report *report)
{
    const struct subnet *subnet = report->map->subnet;
    struct guid_owners nodes = {{.key_size = sizeof(uint64_t)},
                                xcalloc(subnet->port_count, sizeof(int))},
                       ports = {{.key_size = sizeof(uint64_t)},
                                xcalloc(subnet->port_count, sizeof(int))};
    for (int port = 0, last_node = -1; port < (int)subnet->port_count; port++) {
        const struct subnet_port *own = &subnet->ports[port];
        const struct subnet_node *node = subnet_node_of(subnet, port);
        if (own->peer == NO_SUBNET_PORT)
            continue;
        int by_node = own->node == last_node ? NO_SUBNET_PORT : claim(&nodes, node->guid, port),
            by_port = node->type == NODE_SWITCH ? NO_SUBNET_PORT : claim(&ports, own->guid, port);
        last_node = own->node;
        if (by_node == NO_SUBNET_PORT && by_port == NO_SUBNET_PORT)
            continue;
        struct error finding;
        error_set(&finding, CAUSE_DUPLICATE_ADDRESS, "the GUID %s is also that of a node at %s",
                  guid_show(by_node == NO_SUBNET_PORT ? own->guid : node->guid).text,
                  subnet_cable_label(report->topology, report->map,
                                     by_node == NO_SUBNET_PORT ? by_port : by_node)
                      .text);
        error_advise(
            &finding,
            "Give one of them another GUID. Until then, neither's cables can be trusted here.");
        subnet_report_cable(report, port, "duplicate", &finding);
    }
    free(nodes.ports);
    free(ports.ports);
    key_index_clear(&nodes.guids);
    key_index_clear(&ports.guids);
}

static void find_lost_routes(const struct subnet_report *report, int port)
{
    const struct subnet *subnet = report->map->subnet;
    const struct topology *topology = report->topology;
    for (int node = 0; node < (int)subnet->node_count; node++) {
        int leaf = report->map->switch_of[node];
        if (!subnet->nodes[node].route_count || !topology->switches[leaf].ports ||
            topology->switches[leaf].tier != 1)
            continue;
        struct fabric_path path = subnet_map_path(report->map, node, port);
        if (path.vanishes_after < 0)
            continue;
        struct error finding;
        error_set(&finding, CAUSE_UNREACHABLE, "the route to it from %s gets no further than %s",
                  topology_switch_label(topology, leaf).text,
                  topology_switch_label(topology, path.switches[path.vanishes_after]).text);
        error_advise(&finding,
                     "See whether the subnet manager runs, and what its log says of routing.");
        subnet_report_cable(report, port, "unrouted", &finding);
        return;
    }
}

static void report_unproven(const struct subnet_report *report, const struct error *finding)
{
    json_put_flag(topology_json_add_finding(report->json, SEVERITY_PROBLEM, NULL, finding),
                  "unproven", true);
}

/* A run has gaps for these. */
static void find_unanswered(const struct subnet_report *report)
{
    struct blind_ports silent = subnet_map_find_silent(report->map);
    struct error finding;
    if (silent.count) {
        struct link_end end = subnet_map_end(report->map, silent.example);
        error_set(
            &finding, CAUSE_NONE,
            "the state of %d port%s could not be read, such as %s, so cables may be missing here",
            silent.count, PLURAL(silent.count), link_end_label(&end).text);
        error_advise(&finding,
                     "Run it again. If that lasts, see whether iblinkinfo shows the port.");
        report_unproven(report, &finding);
    }
    if (report->map->unread_tables) {
        error_set(&finding, CAUSE_NONE, "%d forwarding table%s could not be read",
                  report->map->unread_tables, PLURAL(report->map->unread_tables));
        error_advise(&finding,
                     "See whether the subnet manager runs, and whether dump_fts reads them.");
        report_unproven(report, &finding);
    }
}

void subnet_findings_add(const struct topology *topology, enum subnet_scope scope,
                         bool *const *are_planned, cJSON *json)
{
    struct subnet_report report = {topology, .scope = scope, .json = json};
    bool all_count = true;
    for (size_t i = 0; i < topology->map_count; i++) {
        const struct subnet *subnet = (report.map = topology->maps[i])->subnet;
        if (subnet->is_saved && scope != SUBNET_JUDGES_ALL) {
            all_count = false;
            continue;
        }
        find_duplicates(&report);
        find_inactive(&report);
        degraded_cables_find(&report);
        if (scope != SUBNET_JUDGES_ALL)
            continue;
        find_unanswered(&report);
        counter_notes_add(&report);
        for (int port = 0; port < (int)subnet->port_count; port++)
            if (subnet->ports[port].state == LINK_ACTIVE && subnet->ports[port].lid &&
                subnet_node_is_host(subnet_node_of(subnet, port)))
                find_lost_routes(&report, port);
    }
    if (topology->map_count && all_count)
        stray_ports_find(report, are_planned);
}
