#include "suite/suite.h"

const struct test test_ibv_rc_pingpong = {
    .name = "ibv_rc_pingpong",
    .summary = "Timed ping-pong on a reliable connection that is set up by verbs alone.",
    .departures = "The MTU is the ports', not 1024, and each end finds its own GID. The hop limit "
                  "is 64, not 1, so that it crosses routers. Retries are 6, not 7, so that they "
                  "end. Latency is half the round trip that the stock program prints, and "
                  "bandwidth is that of one direction: half its figure too.",
    .setup = SETUP_VERBS,
    .traffic = &traffic_pingpong,
    .inline_size = 64,
    .params =
        (const struct test_param[]){
            {PARAM_SIZE, 4096, 0},
            {PARAM_COUNT, 1000, 0},
            {PARAM_MTU, UNSET, 0},
            {PARAM_RX_DEPTH, 500, 0},
            {PARAM_EVENTS, false, 0},
            END_OF_PARAMS,
        },
    .flags =
        (const struct test_flag[]){
            {'p', "port", FLAG_PLACES, .value = "the TCP port for trading addresses"},
            {'d', "ib-dev", FLAG_PLACES, .value = "the device"},
            {'i', "ib-port", FLAG_PLACES, .value = "the device's port"},
            {'s', "size", FLAG_SETS, .id = PARAM_SIZE},
            {'m', "mtu", FLAG_SETS, .id = PARAM_MTU},
            {'r', "rx-depth", FLAG_SETS, .id = PARAM_RX_DEPTH},
            {'n', "iters", FLAG_SETS, .id = PARAM_COUNT},
            {'l', "sl", FLAG_SETS, .id = PARAM_SL},
            {'e', "events", FLAG_TURNS_ON, .id = PARAM_EVENTS, .value = "true"},
            {'g', "gid-idx", FLAG_SETS, .id = PARAM_GID_INDEX},
            {'c', "chk", FLAG_TURNS_ON, .id = PARAM_VERIFY, .value = "all"},
            {'o', "odp", FLAG_IS_ABSENT, .value = "on-demand paging"},
            {'O', "iodp", FLAG_IS_ABSENT, .value = "implicit on-demand paging"},
            {'P', "prefetch", FLAG_IS_ABSENT, .value = "prefetching for on-demand paging"},
            {'t', "ts", FLAG_IS_ABSENT, .value = "completion timestamps"},
            {'j', "dm", FLAG_IS_ABSENT, .value = "device memory"},
            {'N', "new_send", FLAG_IS_ABSENT, .value = "the ibv_wr send interface"},
            {'U', "allow-cc-unprotected", FLAG_IS_ABSENT,
             .value = "unprotected memory in a confidential guest"},
            {0},
        },
    .takes_server_name = true,
};
