#include "model/subnet.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"

enum {
    GUID_DIGITS = 16,
    MOST_LANES = 12
};

static const struct {
    const char *name;
    int64_t megabits;
} lane_speeds[LANE_SPEEDS] = {
    [LANE_SPEED_UNKNOWN] = {"", 0}, [LANE_SDR] = {"SDR", 2500},      [LANE_DDR] = {"DDR", 5000},
    [LANE_QDR] = {"QDR", 10000},    [LANE_FDR10] = {"FDR10", 10000}, [LANE_FDR] = {"FDR", 14000},
    [LANE_EDR] = {"EDR", 25000},    [LANE_HDR] = {"HDR", 50000},     [LANE_NDR] = {"NDR", 100000},
    [LANE_XDR] = {"XDR", 200000},
};

int subnet_add_node(struct subnet *subnet, const struct subnet_node *node)
{
    int place = (int)subnet->node_count;
    struct subnet_node *added = APPEND(subnet->nodes, subnet->node_count);
    *added = *node;
    added->first_port = (int)subnet->port_count;
    for (int number = 1; number <= node->port_count; number++)
        *APPEND(subnet->ports, subnet->port_count) =
            (struct subnet_port){place, number, .peer = NO_SUBNET_PORT};
    return place;
}

int subnet_find_port(const struct subnet *subnet, int node, int number)
{
    const struct subnet_node *own = &subnet->nodes[node];
    return number >= 1 && number <= own->port_count ? own->first_port + number - 1 : NO_SUBNET_PORT;
}

void subnet_add_cable(struct subnet *subnet, int port, int other)
{
    subnet->ports[port].peer = other;
    subnet->ports[other].peer = port;
}

void subnet_clear(struct subnet *subnet)
{
    for (size_t node = 0; node < subnet->node_count; node++)
        free(subnet->nodes[node].routes);
    free(subnet->nodes);
    free(subnet->ports);
    *subnet = (struct subnet){0};
}

int subnet_route(const struct subnet *subnet, int node, int lid)
{
    const struct subnet_node *own = &subnet->nodes[node];
    return lid > 0 && (size_t)lid < own->route_count
               ? subnet_find_port(subnet, node, own->routes[lid])
               : NO_SUBNET_PORT;
}

bool subnet_port_is_silent(const struct subnet *subnet, int port)
{
    const struct subnet_port *own = &subnet->ports[port];
    return !subnet->is_saved && own->state == LINK_STATE_UNKNOWN &&
           (own->peer != NO_SUBNET_PORT || subnet_node_of(subnet, port)->type == NODE_SWITCH);
}

bool subnet_node_is_host(const struct subnet_node *node)
{
    return node->type == NODE_ADAPTER && !strstr(node->description, "Aggregation Node");
}

struct phrase subnet_node_name(const struct subnet_node *node)
{
    struct phrase name;
    const char *text = node->description, *model = strrchr(text, ':'), *unit = strrchr(text, '/');
    if (strncmp(text, "MF0;", 4) != 0 || !model || model == text + 4 || !unit || unit < model)
        snprintf(name.text, sizeof(name.text), "%s", text);
    else /* A director has many chips under one name. */
        snprintf(name.text, sizeof(name.text), "%.*s%s", (int)(model - text - 4), text + 4,
                 strchr(model, '/') == unit && strcmp(unit, "/U1") == 0 ? "" : strchr(model, '/'));
    return name;
}

struct guid_text guid_show(uint64_t guid)
{
    struct guid_text shown = {""};
    if (guid)
        snprintf(shown.text, sizeof(shown.text), "0x%016" PRIx64, guid);
    return shown;
}

uint64_t guid_parse(const char *text)
{
    char digits[GUID_DIGITS + 1] = "";
    bool has_prefix = strncasecmp(text, "0x", 2) == 0;
    size_t count = 0;
    for (text += has_prefix ? 2 : 0; *text; text++) {
        if (*text == ':')
            continue;
        if (!isxdigit((unsigned char)*text) || count == GUID_DIGITS)
            return 0;
        digits[count++] = *text;
    }
    return has_prefix || count == GUID_DIGITS ? strtoull(digits, NULL, 16) : 0;
}

uint64_t port_guid(const struct port *port)
{
    uint64_t guid = 0;
    if (port->gid_count && port->gids->index == 0 &&
        (port->fabric == FABRIC_INFINIBAND ||
         (port->fabric == FABRIC_OTHER && port->problem.cause)))
        for (size_t i = sizeof(guid); i < sizeof(port->gids->address.bytes); i++)
            guid = guid << 8 | port->gids->address.bytes[i];
    return guid;
}

const char *lane_speed_name(enum lane_speed speed)
{
    return lane_speeds[speed].name;
}

struct phrase link_mode_show(struct link_mode mode)
{
    struct phrase shown = {""};
    if (mode.width && mode.speed)
        snprintf(shown.text, sizeof(shown.text), "%dx%s", mode.width, lane_speed_name(mode.speed));
    return shown;
}

struct link_mode link_mode_parse(const char *text)
{
    char *rest;
    long width = strtol(text, &rest, 10);
    if (width < 1 || width > MOST_LANES || tolower((unsigned char)*rest) != 'x')
        return (struct link_mode){0};
    for (enum lane_speed speed = LANE_SDR; speed < LANE_SPEEDS; speed++)
        if (strcasecmp(rest + 1, lane_speed_name(speed)) == 0)
            return (struct link_mode){(int)width, speed};
    return (struct link_mode){0};
}

int64_t link_mode_rate(struct link_mode mode)
{
    return mode.width * lane_speeds[mode.speed].megabits * 1000000;
}

struct link_mode link_modes_common(struct link_mode a, struct link_mode b)
{
    return (struct link_mode){MIN(a.width, b.width), MIN(a.speed, b.speed)};
}
