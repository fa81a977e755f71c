/* An InfiniBand subnet, as its nodes told of themselves or as a file has it: switches, adapters and
 * the cables between their ports. What a source does not tell is zero. */
#pragma once

#include "base/text.h"
#include "model/host.h"
#include "model/port_counters.h"

enum {
    NO_SUBNET_PORT = -1,
    MOST_NODE_PORTS = 254,
    LAST_UNICAST_LID = 0xbfff,
    LIDS_PER_BLOCK = 64, /* of a forwarding table */
    NO_ROUTE = 0xff
};

/* As NodeInfo numbers them. */
enum node_type {
    NODE_ADAPTER = 1,
    NODE_SWITCH,
    NODE_ROUTER
};

/* As PortInfo numbers them. */
enum link_state {
    LINK_STATE_UNKNOWN,
    LINK_DOWN,
    LINK_INIT,
    LINK_ARMED,
    LINK_ACTIVE
};

/* From the slowest to the fastest. */
enum lane_speed {
    LANE_SPEED_UNKNOWN,
    LANE_SDR,
    LANE_DDR,
    LANE_QDR,
    LANE_FDR10,
    LANE_FDR,
    LANE_EDR,
    LANE_HDR,
    LANE_NDR,
    LANE_XDR,
    LANE_SPEEDS
};

struct link_mode {
    int width; /* in lanes */
    enum lane_speed speed;
};

struct subnet_port {
    int node, number;
    int peer;      /* the port at the far end of its cable, or NO_SUBNET_PORT */
    uint64_t guid; /* a switch's ports all have that of its port 0, and its LID */
    int lid;
    enum link_state state; /* above LINK_DOWN without a peer, the far end did not answer */
    /* As it runs; and the best that it is allowed, and that it can do. */
    struct link_mode mode, enabled, supported;
    struct port_counters counters;
};

struct subnet_node {
    enum node_type type;
    uint64_t guid;
    uint32_t vendor, model;
    char description[65];
    /* Its ports 1 to `port_count` are the subnet's from `first_port` on, also those that were not
     * seen. */
    int first_port, port_count;
    char host[64], device[DEVICE_NAME_SIZE]; /* of an adapter: the user's names for it, if any */
    uint8_t *routes; /* of a switch, by LID: the number of the port that it sends by, or NO_ROUTE */
    size_t route_count; /* 0 if its forwarding table was not read */
};

/* Ready for use when zeroed. Nodes and ports are known by their places, which never change. */
struct subnet {
    struct subnet_node *nodes;
    struct subnet_port *ports;
    size_t node_count, port_count;
    bool is_saved; /* it is from a file, so it may have changed since */
};

/* Adds the node with its ports, none of them cabled, and returns its place. */
int subnet_add_node(struct subnet *subnet, const struct subnet_node *node);
/* NO_SUBNET_PORT if the node has no port of that number. */
int subnet_find_port(const struct subnet *subnet, int node, int number);
void subnet_add_cable(struct subnet *subnet, int port, int other);
void subnet_clear(struct subnet *subnet);

static inline const struct subnet_node *subnet_node_of(const struct subnet *subnet, int port)
{
    return &subnet->nodes[subnet->ports[port].node];
}

/* The place of the port by which that switch sends to the LID; NO_SUBNET_PORT if it has no route,
 * or its table was not read. */
int subnet_route(const struct subnet *subnet, int node, int lid);

/* Whether the port was asked for its state in vain. Whatever is behind a switch's is then unseen.
 */
bool subnet_port_is_silent(const struct subnet *subnet, int port);

/* Whether it is a host's. A switch's own aggregation node looks like an adapter, and is none. */
bool subnet_node_is_host(const struct subnet_node *node);
/* "leaf1" for "MF0;leaf1:MQM9700/U1"; any other description as it is. It need not be unique. */
struct phrase subnet_node_name(const struct subnet_node *node);

struct guid_text {
    char text[20];
};

/* "0x0002c90300a1b2c0", as the InfiniBand tools take it; empty for 0. */
struct guid_text guid_show(uint64_t guid);
/* Also with colons, as the kernel has it. 0 if it is none. */
uint64_t guid_parse(const char *text);
/* The GUID by which a subnet knows a host's port; 0 unless that is an InfiniBand port. */
uint64_t port_guid(const struct port *port);

/* "NDR"; empty if unknown. */
const char *lane_speed_name(enum lane_speed speed);
/* "4xNDR", as ibnetdiscover has it; empty unless both are known. */
struct phrase link_mode_show(struct link_mode mode);
/* Zeroed unless the text is just that. */
struct link_mode link_mode_parse(const char *text);
/* Bits a second, by which the link is known: 40 Gb/s for 4xQDR. 0 if unknown. */
int64_t link_mode_rate(struct link_mode mode);
/* The lesser width, and the lesser speed. */
struct link_mode link_modes_common(struct link_mode a, struct link_mode b);
