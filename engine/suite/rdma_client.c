#include "suite/suite.h"

const struct test test_rdma_client = {
    .name = "rdma_client",
    .alias = "rdma_server",
    .summary = "Connect through rdma_cm; the client sends, and the server answers.",
    .departures =
        "The payload is a checked pattern, not zeroes. Retries are 6, not 7, so that they end.",
    .setup = SETUP_CM,
    .traffic = &traffic_exchange,
    .sleeps = true,
    .inline_size = 16,
    .params =
        (const struct test_param[]){
            {PARAM_SIZE, 16, 0},
            {PARAM_COUNT, 1, 0},
            END_OF_PARAMS,
        },
    .flags =
        (const struct test_flag[]){
            {'s', NULL, FLAG_PLACES, .value = "the server's address"},
            {'p', NULL, FLAG_SETS, .id = PARAM_PORT},
            {0},
        },
};
