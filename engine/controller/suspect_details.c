#include "controller/suspect_details.h"

#include "diagnosis/suspect_leads.h"
#include "diagnosis/topology_subnets.h"
#include "model/port_location.h"

static void put_labels(const struct host *host, cJSON *json)
{
    json_put(json, "labels", host_labels_to_json(&host->labels));
}

/* On InfiniBand, the subnet tells the switch port. */
static void put_port(const struct topology *topology, size_t index, cJSON *json)
{
    struct port port = *topology->endpoints[index].port;
    struct subnet_place place = topology->places[index];
    if (place.map && topology_leaf(topology, index) != NO_SWITCH) {
        struct link_end end = subnet_map_end(place.map, place.map->subnet->ports[place.port].peer);
        struct switch_port *far_end = &port.hardware.switch_port;
        snprintf(far_end->name, sizeof(far_end->name), "%s", end.name);
        snprintf(far_end->chassis, sizeof(far_end->chassis), "%s", end.guid);
        snprintf(far_end->port, sizeof(far_end->port), "%.47s", end.port);
    }
    port_location_to_json(&port, json);
}

void suspect_details_put_location(const struct topology *topology, size_t index, cJSON *json)
{
    if (topology->endpoints[index].port)
        put_port(topology, index, json);
    put_labels(topology->endpoints[index].host, json);
}

void suspect_details_put_host(const struct rails *rails, const struct topology *topology,
                              size_t index, cJSON *json)
{
    size_t first = index - index % rails->count;
    put_labels(rails_endpoint(rails, index)->host, json);
    cJSON *ports = json_put(json, "ports", cJSON_CreateArray());
    for (size_t each = first; each < first + rails->count; each++) {
        const struct endpoint *endpoint = rails_endpoint(rails, each);
        if (!endpoint->port || rails_leave_out(rails, each))
            continue;
        cJSON *port = json_push(ports, cJSON_CreateObject());
        endpoint_to_json(endpoint, port);
        put_port(topology, each, port);
    }
}

void suspect_details_put_leads(struct suspect_details *details, const struct suspects *suspects,
                               const struct suspect *suspect, cJSON *json)
{
    cJSON *leads = json_put(json, "leads", cJSON_CreateArray());
    if (!suspect_takes_leads(suspect))
        return;
    if (!details->compared)
        rail_comparison_make(&details->comparison, details->rails);
    details->compared = true;
    /* One for each check: a host on other NUMA nodes differs on every rail. */
    const struct host_check *last = NULL;
    for (size_t i = 0; i < details->comparison.difference_count; i++) {
        const struct difference *difference = &details->comparison.differences[i];
        struct error words;
        if (difference->check == last || !suspect_has_lead(suspects, suspect, difference))
            continue;
        last = difference->check;
        difference_describe(difference, &words);
        cJSON *lead = json_push(leads, cJSON_CreateObject());
        json_put_text(lead, "check", difference->check->name);
        json_put_text(lead, "message", words.message);
        json_put_text(lead, "advice", words.advice);
    }
}

void suspect_details_clear(struct suspect_details *details)
{
    fleet_comparison_clear(&details->comparison);
    details->compared = false;
}
