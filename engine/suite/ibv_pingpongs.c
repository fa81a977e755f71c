/* The descriptors of the five ibv_*_pingpong tests, which connect without rdma_cm. */
#include <inttypes.h>

#include "suite/descriptors.h"
#include "traffic/pingpong.h"

// clang-format off
#define COMMON_FLAGS \
    {'p', "port", FLAG_SETS_LOCATION, .value = "the TCP port for trading addresses", .as_flag = AS_FLAG_TCP_PORT}, \
    {'d', "ib-dev", FLAG_SETS_LOCATION, .value = "the device", .as_flag = AS_FLAG_DEVICE}, \
    {'i', "ib-port", FLAG_SETS_LOCATION, .value = "the device's port", .as_flag = AS_FLAG_DEVICE_PORT}, \
    {'s', "size", FLAG_SETS, .id = PARAM_SIZE}, \
    {'l', "sl", FLAG_SETS, .id = PARAM_SL}, \
    {'e', "events", FLAG_TURNS_ON, .id = PARAM_EVENTS, .value = "true"}, \
    {'g', "gid-idx", FLAG_SETS, .id = PARAM_GID_INDEX}
#define FLAG_MTU {'m', "mtu", FLAG_SETS, .id = PARAM_MTU}
#define FLAG_RX_DEPTH {'r', "rx-depth", FLAG_SETS, .id = PARAM_RX_DEPTH}
#define FLAG_ITERS {'n', "iters", FLAG_SETS, .id = PARAM_COUNT}
#define FLAG_CHK {'c', "chk", FLAG_TURNS_ON, .id = PARAM_VERIFY, .value = "all"}
#define FLAG_ODP {'o', "odp", FLAG_IS_REFUSED, .value = "on-demand paging"}

#define COMMON_PARAMS {PARAM_MTU, UNSET, 0}, {PARAM_EVENTS, false, 0}
// clang-format on

enum {
    INLINE_SIZE = 64,
    TCP_PORT = 18515
};

const struct test test_ibv_rc_pingpong = {
    .name = "ibv_rc_pingpong",
    .summary = "Timed ping-pong on a reliable connection that is set up by verbs alone.",
    .differences = "The MTU is the ports', not 1024, and each end finds its own GID. The hop limit "
                   "is 64, not 1, so that it crosses routers. Retries are 6, not 7, so that they "
                   "end. Latency is half the round trip that the stock program prints, and "
                   "bandwidth is that of one direction: half its figure too.",
    .spec = {{SETUP_VERBS, .transport = TRANSPORT_RC}, .inline_size = INLINE_SIZE},
    .traffic = &traffic_pingpong,
    .params = PARAM_LIST(COMMON_PARAMS, {PARAM_SIZE, 4096, 0}, {PARAM_COUNT, 1000, 0},
                         {PARAM_RX_DEPTH, 500, 0}),
    .flags = FLAGS(COMMON_FLAGS, FLAG_MTU, FLAG_RX_DEPTH, FLAG_ITERS, FLAG_CHK, FLAG_ODP,
                   {'O', "iodp", FLAG_IS_REFUSED, .value = "implicit on-demand paging"},
                   {'P', "prefetch", FLAG_IS_REFUSED, .value = "prefetching for on-demand paging"},
                   {'t', "ts", FLAG_IS_REFUSED, .value = "completion timestamps"},
                   {'j', "dm", FLAG_IS_REFUSED, .value = "device memory"},
                   {'N', "new_send", FLAG_IS_REFUSED, .value = "the ibv_wr send interface"},
                   {'U', "allow-cc-unprotected", FLAG_IS_REFUSED,
                    .value = "unprotected memory in a confidential guest"}),
    .takes_server_name = true,
    .protocol = STOCK_PINGPONG,
    .stock_port = TCP_PORT,
};

const struct test test_ibv_uc_pingpong = {
    .name = "ibv_uc_pingpong",
    .summary = "Timed ping-pong on an unreliable connection.",
    .differences = "As ibv_rc_pingpong. A message carries its number as immediate data, and one "
                   "that is lost is counted, where the stock program waits for ever.",
    .spec = {{SETUP_VERBS, .transport = TRANSPORT_UC}, .inline_size = INLINE_SIZE},
    .traffic = &traffic_pingpong,
    .params = PARAM_LIST(COMMON_PARAMS, {PARAM_SIZE, 4096, 0}, {PARAM_COUNT, 1000, 0},
                         {PARAM_RX_DEPTH, 500, 0}),
    .flags = FLAGS(COMMON_FLAGS, FLAG_MTU, FLAG_RX_DEPTH, FLAG_ITERS, FLAG_CHK),
    .takes_server_name = true,
    .protocol = STOCK_PINGPONG,
    .stock_port = TCP_PORT,
};

const struct test test_ibv_ud_pingpong = {
    .name = "ibv_ud_pingpong",
    .summary = "Timed ping-pong of unreliable datagrams.",
    .differences = "As ibv_uc_pingpong. The size is the program's 1024, not the man page's 2048. "
                   "Datagrams have no path MTU, so mtu only demands that much of both ports.",
    .spec = {{SETUP_VERBS, .transport = TRANSPORT_UD}, .inline_size = INLINE_SIZE},
    .traffic = &traffic_pingpong,
    .params = PARAM_LIST(COMMON_PARAMS, {PARAM_SIZE, 1024, 0}, {PARAM_COUNT, 1000, 0},
                         {PARAM_RX_DEPTH, 500, 0}),
    .flags = FLAGS(COMMON_FLAGS, FLAG_RX_DEPTH, FLAG_ITERS, FLAG_CHK),
    .takes_server_name = true,
    .protocol = STOCK_PINGPONG,
    .stock_port = TCP_PORT,
};

static bool check_shared_depth(const struct params *params, struct error *error)
{
    return params->value[PARAM_RX_DEPTH] >= params->value[PARAM_CONNECTIONS] ||
           FAIL(error, "rx_depth %" PRId64 " is too few receives for %" PRId64 " connections",
                params->value[PARAM_RX_DEPTH], params->value[PARAM_CONNECTIONS]);
}

const struct test test_ibv_srq_pingpong = {
    .name = "ibv_srq_pingpong",
    .summary =
        "Timed ping-pong on many reliable connections at once, with one shared receive queue.",
    .differences = "As ibv_rc_pingpong. count is of each connection, as in every test; so on a "
                   "command line, the stock total (-n, or 1000) is divided among them and rounded "
                   "up. Latency is that of a round trip while the other connections are busy too.",
    .spec = {{SETUP_VERBS, .transport = TRANSPORT_RC},
             .uses_srq = true,
             .inline_size = INLINE_SIZE},
    .traffic = &traffic_pingpong,
    .params = PARAM_LIST(COMMON_PARAMS, {PARAM_SIZE, 4096, 0}, {PARAM_COUNT, 63, 0},
                         {PARAM_RX_DEPTH, 500, 0}, {PARAM_CONNECTIONS, 16, 0}),
    .flags = FLAGS(COMMON_FLAGS, FLAG_MTU, FLAG_RX_DEPTH, FLAG_CHK, FLAG_ODP,
                   {'n', "iters", FLAG_SETS, .id = PARAM_COUNT, .total = 1000},
                   {'q', "num-qp", FLAG_SETS, .id = PARAM_CONNECTIONS}),
    .takes_server_name = true,
    .check = check_shared_depth,
    .protocol = STOCK_SRQ,
    .stock_port = TCP_PORT,
};

const struct test test_ibv_xsrq_pingpong = {
    .name = "ibv_xsrq_pingpong",
    .summary =
        "Ping-pong over XRC, between a server's one shared receive queue and each of its clients.",
    .differences = "As ibv_rc_pingpong. The server, which sends first, times the round trips. The "
                   "XRC domain is private, and no file in /tmp. Every send is signalled. Each "
                   "client but the first sends its number as immediate data, so that the server "
                   "knows whose pattern to expect.",
    .spec = {{SETUP_VERBS, TRANSPORT_XRC, .server_leads = true}, .inline_size = INLINE_SIZE},
    .traffic = &traffic_pingpong,
    .params = PARAM_LIST(COMMON_PARAMS, {PARAM_SIZE, 4096, 0}, {PARAM_COUNT, 5, 0},
                         {PARAM_CLIENTS, 1, 0}),
    .flags =
        FLAGS(COMMON_FLAGS, FLAG_MTU, FLAG_ODP, {'n', "num_tests", FLAG_SETS, .id = PARAM_COUNT},
              {'c', "clients", FLAG_SETS, .id = PARAM_CLIENTS}),
    .takes_server_name = true,
    .protocol = STOCK_XSRQ,
    .stock_port = TCP_PORT,
};
