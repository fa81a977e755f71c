/* The descriptor of ucmatose. */
#include "suite/descriptors.h"
#include "traffic/burst.h"

const struct test test_ucmatose = {
    .name = "ucmatose",
    .summary = "Many rdma_cm connections; the server sends a burst on each, then the client does.",
    .differences = "A count or size of 0 is refused, since it would prove nothing. A burst that "
                   "does not fit the queues or the memory goes in windows, so that each message in "
                   "flight has its own buffer. It sleeps on completion events. RNR retries are 6 "
                   "on both sides. On iWARP, where a server may not send first, the client opens "
                   "each connection with an empty message.",
    .spec = {{SETUP_CM, TRANSPORT_RC, .server_leads = true}, .events = true},
    .traffic = &traffic_burst,
    .params =
        PARAM_LIST({PARAM_SIZE, 100, 0}, {PARAM_COUNT, 10, 0}, {PARAM_CONNECTIONS, 1, 0},
                   {PARAM_PORT_SPACE, PORT_SPACE_TCP, BIT(PORT_SPACE_TCP) | BIT(PORT_SPACE_IB)},
                   {PARAM_MIGRATE, false, 0}, {PARAM_RETRY_COUNT, 5, 0}),
    .flags = FLAGS(FLAG_SERVER, FLAG_BIND, FLAG_FOR('f', PARAM_ADDRESS_FORMAT),
                   FLAG_FOR('P', PARAM_PORT_SPACE), FLAG_FOR('c', PARAM_CONNECTIONS),
                   FLAG_FOR('C', PARAM_COUNT), FLAG_FOR('S', PARAM_SIZE), FLAG_FOR('t', PARAM_TOS),
                   FLAG_FOR('a', PARAM_ACK_TIMEOUT), FLAG_FOR('p', PARAM_PORT),
                   {'m', NULL, FLAG_TURNS_ON, .id = PARAM_MIGRATE, .value = "true"}),
    .protocol = STOCK_CM,
    .stock_port = 7471,
};
