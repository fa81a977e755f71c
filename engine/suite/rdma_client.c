/* The descriptors of rdma_client and rdma_xclient, the two smallest rdma_cm tests. */
#include "suite/descriptors.h"
#include "traffic/burst.h"
#include "traffic/pingpong.h"

const struct test test_rdma_client = {
    .name = "rdma_client",
    .alias = "rdma_server",
    .summary = "Connect through rdma_cm; the client sends, and the server answers.",
    .differences = "The payload is a checked pattern, not zeroes. Retries are 6, not 7, so that "
                   "they end.",
    .spec = {{SETUP_CM, .transport = TRANSPORT_RC}, .events = true, .inline_size = 16},
    .traffic = &traffic_exchange,
    .params = PARAM_LIST({PARAM_SIZE, 16, 0}, {PARAM_COUNT, 1, 0}),
    .flags = FLAGS(FLAG_SERVER, FLAG_FOR('p', PARAM_PORT)),
    .protocol = STOCK_CM,
    .stock_port = 7471,
};

const struct test test_rdma_xclient = {
    .name = "rdma_xclient",
    .alias = "rdma_xserver",
    .summary = "Connect through rdma_cm, by RC or XRC; the client sends, one way.",
    .differences = "The payload is a checked pattern, not zeroes. Retries and RNR retries are 6. "
                   "The client resolves its route step by step, so that it can set a TOS and keep "
                   "a deadline.",
    .spec = {{SETUP_CM, TRANSPORT_RC, .one_way = true}, .events = true, .inline_size = 16},
    .traffic = &traffic_burst,
    .params = PARAM_LIST({PARAM_SIZE, 16, 0}, {PARAM_COUNT, 1, 0},
                         {PARAM_TRANSPORT, TRANSPORT_RC, BIT(TRANSPORT_RC) | BIT(TRANSPORT_XRC)}),
    .flags = FLAGS(
        FLAG_SERVER, FLAG_FOR('p', PARAM_PORT),
        {'c', NULL, FLAG_CHOOSES,
         .options = FLAGS({'r', "rc", FLAG_TURNS_ON, .id = PARAM_TRANSPORT, .value = "rc"},
                          {'x', "xrc", FLAG_TURNS_ON, .id = PARAM_TRANSPORT, .value = "xrc"})}),
    .protocol = STOCK_CM,
    .stock_port = 7471,
};
