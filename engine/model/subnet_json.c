#include "model/subnet_json.h"

#include <ctype.h>
#include <string.h>

static const char *const type_names[] = {"", "adapter", "switch", "router"};
static const char *const state_names[] = {"", "down", "init", "armed", "active"};

static int find_name(const char *const *names, size_t count, const char *name)
{
    while (--count && strcmp(names[count], name) != 0) {
    }
    return (int)count;
}

static void add_if_known(cJSON *json, const char *key, const char *text)
{
    if (*text)
        json_add_known(json, key, text);
}

static cJSON *port_to_json(const struct subnet *subnet, const struct subnet_port *port)
{
    cJSON *json = cJSON_CreateObject();
    json_add_int(json, "number", port->number);
    add_if_known(json, "guid", guid_show(port->guid).text);
    json_add_int(json, "lid", port->lid);
    add_if_known(json, "state", state_names[port->state]);
    add_if_known(json, "mode", link_mode_show(port->mode).text);
    add_if_known(json, "enabled", link_mode_show(port->enabled).text);
    add_if_known(json, "supported", link_mode_show(port->supported).text);
    if (port->peer != NO_SUBNET_PORT) {
        json_add_int(json, "peer_node", subnet->ports[port->peer].node);
        json_add_int(json, "peer_port", subnet->ports[port->peer].number);
    }
    if (port->counters.was_read)
        json_add(json, "counters", port_counters_to_json(&port->counters));
    return json;
}

/* A switch's port that is down is told too, since its counters may say why. */
static bool is_worth_telling(const struct subnet_port *port)
{
    return port->peer != NO_SUBNET_PORT || port->state != LINK_STATE_UNKNOWN;
}

cJSON *subnet_to_json(const struct subnet *subnet)
{
    cJSON *whole = cJSON_CreateObject(), *nodes = json_add(whole, "nodes", cJSON_CreateArray());
    for (const struct subnet_node *node = subnet->nodes; node < subnet->nodes + subnet->node_count;
         node++) {
        cJSON *json = json_push(nodes, cJSON_CreateObject());
        json_add_text(json, "type", type_names[node->type]);
        json_add_known(json, "guid", guid_show(node->guid).text);
        json_put_text(json, "description", node->description);
        json_add_int(json, "vendor_id", node->vendor);
        json_add_int(json, "device_id", node->model);
        json_add_int(json, "port_count", node->port_count);
        add_if_known(json, "host", node->host);
        add_if_known(json, "device", node->device);
        cJSON *ports = json_add(json, "ports", cJSON_CreateArray());
        for (int i = node->first_port; i < node->first_port + node->port_count; i++)
            if (is_worth_telling(&subnet->ports[i]))
                json_push(ports, port_to_json(subnet, &subnet->ports[i]));
        if (node->route_count) {
            char *routes = routes_to_text(node->routes, node->route_count);
            json_put_text(json, "routes", routes);
            free(routes);
        }
    }
    return whole;
}

/* 0 if it is out of range. */
static int bounded(const cJSON *json, const char *key, int64_t most)
{
    int64_t number = json_int(json, key, 0);
    return number >= 0 && number <= most ? (int)number : 0;
}

static bool read_node(struct subnet *subnet, const cJSON *json, struct error *error)
{
    struct subnet_node node = {
        (enum node_type)find_name(type_names, LENGTH(type_names), json_text(json, "type")),
        guid_parse(json_text(json, "guid")), (uint32_t)bounded(json, "vendor_id", INT32_MAX),
        (uint32_t)bounded(json, "device_id", INT32_MAX),
        .port_count = bounded(json, "port_count", MOST_NODE_PORTS)};
    JSON_COPY_TEXT(node.description, json, "description");
    JSON_COPY_TEXT(node.host, json, "host");
    JSON_COPY_TEXT(node.device, json, "device");
    if (!node.type || !node.guid || !node.port_count)
        return FAIL(error, "node %zu lacks its 'type', its 'guid' or its 'port_count'",
                    subnet->node_count);
    if (subnet->port_count + (size_t)node.port_count > MOST_SUBNET_PORTS)
        return FAIL(error, "it has more than %d ports", MOST_SUBNET_PORTS);
    subnet_add_node(subnet, &node);
    return true;
}

static bool read_port(struct subnet *subnet, int node, const cJSON *json, struct error *error)
{
    int place = subnet_find_port(subnet, node, bounded(json, "number", MOST_NODE_PORTS));
    if (place == NO_SUBNET_PORT)
        return FAIL(error, "node %d has a port with a wrong 'number'", node);
    struct subnet_port *port = &subnet->ports[place];
    port->guid = guid_parse(json_text(json, "guid"));
    port->lid = bounded(json, "lid", LAST_UNICAST_LID);
    port->state =
        (enum link_state)find_name(state_names, LENGTH(state_names), json_text(json, "state"));
    port->mode = link_mode_parse(json_text(json, "mode"));
    port->enabled = link_mode_parse(json_text(json, "enabled"));
    port->supported = link_mode_parse(json_text(json, "supported"));
    port->counters = port_counters_from_json(json_get(json, "counters"));
    int64_t far = json_int(json, "peer_node", -1);
    port->peer =
        far >= 0 && (size_t)far < subnet->node_count
            ? subnet_find_port(subnet, (int)far, bounded(json, "peer_port", MOST_NODE_PORTS))
            : NO_SUBNET_PORT;
    return port->peer != NO_SUBNET_PORT || !json_get(json, "peer_node") ||
           FAIL(error, "port %d of node %d is cabled to a port that is not there", port->number,
                node);
}

bool subnet_from_json(struct subnet *subnet, const cJSON *json, struct error *error)
{
    const cJSON *nodes = json_array(json, "nodes"), *node, *port;
    *subnet = (struct subnet){0};
    cJSON_ArrayForEach (node, nodes)
        if (!read_node(subnet, node, error))
            return false;
    int number = 0;
    cJSON_ArrayForEach (node, nodes) {
        cJSON_ArrayForEach (port, json_array(node, "ports"))
            if (!read_port(subnet, number, port, error))
                return false;
        number++;
    }
    for (int place = 0; place < (int)subnet->port_count; place++) {
        const struct subnet_port *own = &subnet->ports[place];
        if (own->peer != NO_SUBNET_PORT &&
            (own->peer == place || subnet->ports[own->peer].peer != place))
            return FAIL(error, "the far end of port %d of node %d is cabled elsewhere", own->number,
                        own->node);
    }
    return subnet->node_count || FAIL(error, "it has no nodes");
}

char *routes_to_text(const uint8_t *routes, size_t count)
{
    char *text = xcalloc(2 * count + 1, 1);
    for (size_t i = 0; i < count; i++)
        snprintf(text + 2 * i, 3, "%02x", routes[i]);
    return text;
}

bool routes_from_text(uint8_t *routes, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++, text += 2) {
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            return false;
        routes[i] = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
    return true;
}
