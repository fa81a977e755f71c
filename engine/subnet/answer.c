#include "subnet/answer.h"

#include "model/subnet_json.h"
#include "subnet/node_discovery.h"
#include "subnet/switch_queries.h"

static int number_at(const cJSON *list, int place)
{
    int64_t number = json_as_int(cJSON_GetArrayItem(list, place), 0);
    return number > 0 && number <= LAST_UNICAST_LID ? (int)number : 0;
}

static bool list_ports(const struct local_ports *ports, cJSON *reply, struct error *error)
{
    cJSON *guids = json_put(reply, "ports", cJSON_CreateArray());
    for (struct local_port *port = ports->list; port < ports->list + ports->count; port++) {
        if (local_port_open(port, error))
            json_push_text(guids, "%s", guid_show(port->guid).text);
        local_port_close(port);
    }
    return guids->child != NULL;
}

static bool put_nodes(struct local_port *from, cJSON *reply, struct error *error)
{
    struct subnet subnet;
    bool found = node_discovery_run(from, &subnet, error);
    if (found)
        json_put(reply, "subnet", subnet_to_json(&subnet));
    subnet_clear(&subnet);
    return found;
}

static void put_counters(struct switch_queries *queries, const cJSON *question, cJSON *reply)
{
    cJSON *list = json_put(reply, "counters", cJSON_CreateArray());
    const cJSON *port;
    cJSON_ArrayForEach (port, json_array(question, "ports")) {
        struct port_counters counters = switch_queries_counters(
            queries, number_at(port, 0), number_at(port, 1), number_at(port, 2) != 0);
        json_push(list, port_counters_to_json(&counters));
    }
}

static void put_routes(struct switch_queries *queries, const cJSON *question, cJSON *reply)
{
    cJSON *list = json_put(reply, "routes", cJSON_CreateArray());
    const cJSON *block;
    cJSON_ArrayForEach (block, json_array(question, "blocks")) {
        uint8_t routes[LIDS_PER_BLOCK];
        bool was_read =
            switch_queries_routes(queries, number_at(block, 0), number_at(block, 1), routes);
        char *text = routes_to_text(routes, was_read ? LIDS_PER_BLOCK : 0);
        json_push_text(list, "%s", text);
        free(text);
    }
}

static bool ask_through(struct local_port *from, const cJSON *question, int64_t ends_at,
                        cJSON *reply, struct error *error)
{
    if (!local_port_open(from, error))
        return false;
    struct switch_queries queries;
    switch_queries_init(&queries, from, ends_at);
    bool ok = !json_is(question, "what", "nodes") || put_nodes(from, reply, error);
    if (json_is(question, "what", "counters"))
        put_counters(&queries, question, reply);
    if (json_is(question, "what", "routes"))
        put_routes(&queries, question, reply);
    switch_queries_clear(&queries);
    local_port_close(from);
    return ok;
}

static bool answer(const struct local_ports *ports, const cJSON *question, int64_t ends_at,
                   cJSON *reply, struct error *error)
{
    if (json_is(question, "what", "ports"))
        return list_ports(ports, reply, error);
    for (struct local_port *port = ports->list; port < ports->list + ports->count; port++)
        if (port->guid == guid_parse(json_text(question, "from")))
            return ask_through(port, question, ends_at, reply, error);
    return FAIL_AS(error, CAUSE_PORT_DOWN, "the port %s has no link", json_text(question, "from"));
}

void subnet_answer(const cJSON *question, int64_t ends_at, cJSON *reply)
{
    struct mad_library library;
    struct local_ports ports = {0};
    struct error error;
    if (!mad_library_load(&library, &error) || !local_ports_find(&ports, &library, &error) ||
        !answer(&ports, question, ends_at, reply, &error))
        json_put_error(reply, &error);
    free(ports.list);
}
