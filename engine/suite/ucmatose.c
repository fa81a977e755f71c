#include "suite/suite.h"

const struct test test_ucmatose = {
    .name = "ucmatose",
    .summary = "Many rdma_cm connections; the server sends a burst on each, then the client does.",
    .departures =
        "A count or size of 0 is refused, since it would prove nothing. A burst that does not fit "
        "the queues or the memory goes in windows, so that each message in flight has its own "
        "buffer. It sleeps on completion events. RNR retries are 6 on both sides. On iWARP, where "
        "a server may not send first, the client opens each connection with an empty message.",
    .setup = SETUP_CM,
    .traffic = &traffic_burst,
    .sleeps = true,
    .params =
        (const struct test_param[]){
            {PARAM_SIZE, 100, 0},
            {PARAM_COUNT, 10, 0},
            {PARAM_CONNECTIONS, 1, 0},
            {PARAM_PORT_SPACE, PORT_SPACE_TCP, 0},
            {PARAM_MIGRATE, false, 0},
            {PARAM_RETRY_COUNT, 5, 0},
            END_OF_PARAMS,
        },
    .flags =
        (const struct test_flag[]){
            {'s', NULL, FLAG_PLACES, .value = "the server's address"},
            {'b', NULL, FLAG_PLACES, .value = "the address to bind"},
            {'f', NULL, FLAG_SETS, .id = PARAM_ADDRESS_FORMAT},
            {'P', NULL, FLAG_SETS, .id = PARAM_PORT_SPACE},
            {'c', NULL, FLAG_SETS, .id = PARAM_CONNECTIONS},
            {'C', NULL, FLAG_SETS, .id = PARAM_COUNT},
            {'S', NULL, FLAG_SETS, .id = PARAM_SIZE},
            {'t', NULL, FLAG_SETS, .id = PARAM_TOS},
            {'a', NULL, FLAG_SETS, .id = PARAM_ACK_TIMEOUT},
            {'m', NULL, FLAG_TURNS_ON, .id = PARAM_MIGRATE, .value = "true"},
            {'p', NULL, FLAG_SETS, .id = PARAM_PORT},
            {0},
        },
};
