/* An InfiniBand subnet, as its nodes told of themselves or as a file has it: switches, adapters and
 * the cables between their ports. What a source does not tell is zero. */
#pragma once

#include "base/text.h"
#include "model/host.h"

enum {
    NO_SUBNET_PORT = -1,
    MOST_NODE_PORTS = 254,
    LAST_UNICAST_LID = 0xbfff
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

struct link_modes {
    uint16_t widths; /* bit n for n lanes */
    uint16_t speeds; /* a bit for each lane_speed */
};

struct subnet_port {
    int node, number;
    int peer;      /* the port at the far end of its cable, or NO_SUBNET_PORT */
    uint64_t guid; /* a switch's ports all have that of its port 0, and its LID */
    int lid, lmc;
    enum link_state state; /* above LINK_DOWN without a peer, the far end did not answer */
    int physical_state;    /* as PortInfo numbers it */
    int width;             /* in lanes */
    enum lane_speed speed;
    struct link_modes supported, enabled;
};

struct subnet_node {
    enum node_type type;
    uint64_t guid, system_guid;
    uint32_t vendor, model;
    char description[65];
    /* Its ports 1 to `port_count` are the subnet's from `first_port` on, also those that were not
     * seen. */
    int first_port, port_count;
};

/* Ready for use when zeroed. Nodes and ports are known by their places, which never change. */
struct subnet {
    struct subnet_node *nodes;
    struct subnet_port *ports;
    size_t node_count, port_count;
    uint64_t asked_from; /* the GUID of the port from which it was discovered */
    bool is_saved;       /* it is from a file, so it may have changed since */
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
/* Bits a second, by which the link is known: 40 Gb/s for 4xQDR. 0 if unknown. */
int64_t subnet_port_rate(const struct subnet_port *port);
