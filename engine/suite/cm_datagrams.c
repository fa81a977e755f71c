/* The descriptors of udaddy and mckey, which send datagrams through rdma_cm. */
#include "suite/descriptors.h"
#include "traffic/burst.h"

#define DATAGRAM_SPACES (BIT(PORT_SPACE_UDP) | BIT(PORT_SPACE_IPOIB))

enum {
    /* Each of a receiver's queue pairs hears each of the sender's. */
    MOST_GROUP_CONNECTIONS = 64
};

static const struct test_flag numbered_spaces[] = {
    {0, "0x111", FLAG_TURNS_ON, .id = PARAM_PORT_SPACE, .value = "udp"},
    {0, "0x2", FLAG_TURNS_ON, .id = PARAM_PORT_SPACE, .value = "ipoib"},
    {0},
};

static bool check_space(const struct params *params, struct error *error)
{
    return params->value[PARAM_PORT_SPACE] != PORT_SPACE_IPOIB ||
           params->value[PARAM_ADDRESS_FORMAT] != ADDRESS_GID ||
           FAIL(error, "the port space ipoib needs IP addresses, not GIDs");
}

const struct test test_udaddy = {
    .name = "udaddy",
    .summary =
        "Datagram paths through rdma_cm; the client sends a burst on each, then the server does.",
    .differences = "The port is any free one, not 7174. The immediate data is the datagram's "
                   "number, not the sender's queue pair, and one that is lost is counted, where "
                   "the stock program waits for ever. Bursts go in windows, as in ucmatose.",
    .spec = {{SETUP_CM, .transport = TRANSPORT_UD}, .events = true},
    .traffic = &traffic_burst,
    .params = PARAM_LIST({PARAM_SIZE, 100, 0}, {PARAM_COUNT, 10, 0}, {PARAM_CONNECTIONS, 1, 0},
                         {PARAM_PORT_SPACE, PORT_SPACE_UDP, DATAGRAM_SPACES}),
    .flags = FLAGS(FLAG_SERVER, FLAG_BIND, FLAG_FOR('f', PARAM_ADDRESS_FORMAT),
                   FLAG_FOR('P', PARAM_PORT_SPACE), FLAG_FOR('c', PARAM_CONNECTIONS),
                   FLAG_FOR('C', PARAM_COUNT), FLAG_FOR('S', PARAM_SIZE), FLAG_FOR('t', PARAM_TOS),
                   {'p', NULL, FLAG_CHOOSES, .options = numbered_spaces}),
    .check = check_space,
};

static bool check_group(const struct params *params, struct error *error)
{
    bool given = params->value[PARAM_GROUP] != UNSET;
    bool ipv4 = address_family(&params->group) == FAMILY_IPV4;
    if (params->value[PARAM_CONNECTIONS] > MOST_GROUP_CONNECTIONS)
        return FAIL(error, "a group takes %d connections at most", MOST_GROUP_CONNECTIONS);
    if (params->value[PARAM_UNMAPPED])
        return (given && !ipv4) ||
               FAIL(error, "unmapped needs a group that is a GID, such as ff12:4001:ffff::fa00:1");
    return !given || params->value[PARAM_ADDRESS_FORMAT] != (ipv4 ? ADDRESS_IPV6 : ADDRESS_IP) ||
           FAIL(error, "the group and address_format are of different families");
}

const struct test test_mckey = {
    .name = "mckey",
    .summary =
        "Join a multicast group; the server sends a burst to it, and every client proves delivery.",
    .differences = "In place of a sleep after the join, the sender probes until every receiver has "
                   "heard it. Each receiving queue pair must get the datagrams of all the "
                   "sender's, and loss is counted. Other senders' datagrams are ignored. The group "
                   "is optional, and there can be several receivers.",
    .spec = {{SETUP_MULTICAST, TRANSPORT_UD, .server_leads = true, .one_way = true},
             .events = true},
    .traffic = &traffic_burst,
    .params = PARAM_LIST({PARAM_SIZE, 100, 0}, {PARAM_COUNT, 10, 0}, {PARAM_CONNECTIONS, 1, 0},
                         {PARAM_CLIENTS, 1, 0}, {PARAM_PORT_SPACE, PORT_SPACE_UDP, DATAGRAM_SPACES},
                         {PARAM_GROUP, UNSET, 0}, {PARAM_UNMAPPED, false, 0},
                         {PARAM_SEND_ONLY, false, 0}),
    .flags =
        FLAGS(FLAG_BIND, FLAG_FOR('c', PARAM_CONNECTIONS), FLAG_FOR('C', PARAM_COUNT),
              FLAG_FOR('S', PARAM_SIZE),
              {'m', NULL, FLAG_SETS, .id = PARAM_GROUP,
               .options = FLAGS({0, "0.0.0.0", FLAG_IS_REFUSED,
                                 .value = "a group that the subnet manager assigns"})},
              {'M', NULL, FLAG_SETS, .id = PARAM_GROUP,
               .implies = FLAGS({'M', NULL, FLAG_TURNS_ON, .id = PARAM_UNMAPPED, .value = "true"})},
              {'p', NULL, FLAG_CHOOSES, .options = numbered_spaces},
              {'o', NULL, FLAG_TURNS_ON, .id = PARAM_SEND_ONLY, .value = "true"},
              {'s', NULL, FLAG_PICKS_SIDE, .value = "the sender"},
              {'l', NULL, FLAG_IS_REFUSED, .value = "blocking multicast loopback"}),
    .check = check_group,
};
