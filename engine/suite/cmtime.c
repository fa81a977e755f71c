/* The descriptor of cmtime. */
#include "suite/descriptors.h"
#include "traffic/pingpong.h"

const struct test test_cmtime = {
    .name = "cmtime",
    .summary = "Make and end many rdma_cm connections, and time each step.",
    .differences = "A connection that fails, or a resolution that times out, fails the case. At "
                   "most 32 requests are under way at once. Like the stock program it sends no "
                   "data, unless count is set: then each connection carries that many messages "
                   "each way. -r is the connection's retry_count, as in the program; the man page "
                   "has it retry resolutions.",
    .spec = {{SETUP_CM, .transport = TRANSPORT_RC}, .events = true, .timed_steps = true},
    .traffic = &traffic_exchange,
    .params = PARAM_LIST({PARAM_SIZE, 16, 0}, {PARAM_COUNT, UNSET, 0}, {PARAM_CONNECTIONS, 100, 0},
                         {PARAM_RETRY_COUNT, 2, 0}, {PARAM_RESOLVE_TIMEOUT, UNSET, 0}),
    .flags = FLAGS(FLAG_SERVER, FLAG_BIND, FLAG_FOR('c', PARAM_CONNECTIONS),
                   FLAG_FOR('p', PARAM_PORT), FLAG_FOR('r', PARAM_RETRY_COUNT),
                   {'t', NULL, FLAG_SETS, .id = PARAM_RESOLVE_TIMEOUT, .unit = "ms"},
                   {'B', NULL, FLAG_SETS_LOCATION, .value = "the interface to bind"},
                   {'C', NULL, FLAG_SETS_LOCATION, .value = "the controller's address"},
                   {'L', NULL, FLAG_PICKS_SIDE, .value = "the listener"},
                   {'P', NULL, FLAG_SETS_REFUSED, .value = "a mesh of peers"},
                   {'m', NULL, FLAG_SETS_REFUSED, .value = "a simulated queue pair delay"},
                   {'n', NULL, FLAG_SETS_REFUSED, .value = "threads"},
                   {'q', NULL, FLAG_SETS_REFUSED, .value = "made-up queue pair numbers"},
                   {'S', NULL, FLAG_IS_REFUSED, .value = "a TCP baseline"}),
};
