#include "diagnosis/subnet_report.h"

static int first_end(const struct topology *topology, const struct subnet_map *map, int port)
{
    int peer = map->subnet->ports[port].peer;
    return peer == NO_SUBNET_PORT || subnet_map_starts_cable(topology, map, port) ? port : peer;
}

static struct phrase join_ends(const struct topology *topology, const struct subnet_map *map,
                               int port, const char *between)
{
    int first = first_end(topology, map, port), peer = map->subnet->ports[first].peer;
    struct link_end near = subnet_map_end(map, first);
    if (peer == NO_SUBNET_PORT)
        return link_end_label(&near);
    struct link_end far = subnet_map_end(map, peer);
    struct phrase both;
    snprintf(both.text, sizeof(both.text), "%.150s%s%.150s", link_end_label(&near).text, between,
             link_end_label(&far).text);
    return both;
}

struct phrase subnet_cable_label(const struct topology *topology, const struct subnet_map *map,
                                 int port)
{
    return join_ends(topology, map, port, " <-> ");
}

char *subnet_cable_id(const struct topology *topology, const struct subnet_map *map, int port,
                      const char *kind)
{
    return xasprintf("%s/%s", kind, join_ends(topology, map, port, "+").text);
}

void subnet_report_cable(const struct subnet_report *report, int port, const char *kind,
                         const struct error *finding)
{
    const struct topology *topology = report->topology;
    const struct subnet_map *map = report->map;
    int first = first_end(topology, map, port), index = map->endpoint_of[first];
    bool is_problem = kind && (report->scope == SUBNET_JUDGES_ALL ||
                               (report->scope == SUBNET_JUDGES_OWN && map->is_own[port]));
    struct error words = *finding;
    error_prepend(&words, "%s: ", subnet_cable_label(topology, map, port).text);
    cJSON *json = topology_json_add_finding(
        report->json, is_problem ? SEVERITY_PROBLEM : SEVERITY_NOTE,
        index == NO_ENDPOINT ? NULL : &topology->endpoints[index], &words);
    if (map->subnet->ports[first].peer != NO_SUBNET_PORT)
        subnet_map_cable_to_json(map, first, json_put(json, "link", cJSON_CreateObject()));
    else if (subnet_map_switch(map, first) != NO_SWITCH)
        topology_switch_to_json(topology, subnet_map_switch(map, first),
                                json_put(json, "switch", cJSON_CreateObject()));
    if (!is_problem)
        return;
    char *id = subnet_cable_id(topology, map, port, kind);
    json_put_text(json, "id", id);
    free(id);
}

void subnet_report_whole(const struct subnet_report *report, enum severity severity,
                         const struct error *finding)
{
    topology_json_add_finding(report->json,
                              report->scope == SUBNET_JUDGES_NOTHING ? SEVERITY_NOTE : severity,
                              NULL, finding);
}
