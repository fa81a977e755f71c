/* The descriptors of udpong, rstream and riostream, the three rsocket tests, and their sweeps. */
#include "suite/descriptors.h"
#include "traffic/datagrams.h"
#include "traffic/stream.h"

// clang-format off
#define COMMON_FLAGS \
    FLAG_SERVER, FLAG_BIND, FLAG_FOR('B', PARAM_BUFFER_SIZE), FLAG_FOR('C', PARAM_COUNT), \
    FLAG_FOR('p', PARAM_PORT)
#define STREAM_FLAGS \
    FLAG_FOR('f', PARAM_ADDRESS_FORMAT), FLAG_FOR('i', PARAM_INLINE), \
    FLAG_FOR('I', PARAM_ITERATIONS), \
    {'S', NULL, FLAG_SETS, .id = PARAM_SIZE, .options = FLAGS({0, "all", .effect = FLAG_ALL_SIZES})}
#define MODE_OPTIONS \
    {'a', "async", FLAG_TURNS_ON, .id = PARAM_MODE, .value = "async", .sticky = true}, \
    {'b', "blocking", FLAG_TURNS_ON, .id = PARAM_MODE, .value = "blocking"}, \
    {'n', "nonblocking", FLAG_TURNS_ON, .id = PARAM_MODE, .value = "nonblocking"}
#define OPTION_SOCKETS {'s', "sockets", FLAG_TURNS_ON, .id = PARAM_API, .value = "socket"}
#define OPTION_VERIFY {'v', "verify", FLAG_TURNS_ON, .id = PARAM_VERIFY, .value = "all"}

#define STREAM_PARAMS \
    {PARAM_SIZE, 1000, 0}, {PARAM_COUNT, 1000, 0}, {PARAM_ITERATIONS, 1, 0}, {PARAM_INLINE, 64, 0}
// clang-format on

enum {
    SMALLEST_DATAGRAM = 16,
    DATAGRAM_SIZES = 9, /* to 1536 */
    STREAM_SIZES = 33,  /* to 6 MiB */
};

/* 64, and from 128 on each power of two and the point half-way to the next. */
static int64_t swept_size(size_t index)
{
    return index == 0 ? 64 : (int64_t)(index % 2 ? 128 : 192) << (index - 1) / 2;
}

static int64_t swept_count(int64_t size)
{
    return size >= MIB ? 100 : size >= 64 * KIB ? 1000 : size >= KIB ? 10000 : 100000;
}

/* Latency at each size, then bandwidth. */
static bool sweep_datagrams(size_t index, bool every_size, struct params *point)
{
    (void)every_size;
    bool latency = index < DATAGRAM_SIZES;
    int64_t size = swept_size(index % DATAGRAM_SIZES);
    point->value[PARAM_SIZE] = size;
    point->value[PARAM_COUNT] = swept_count(size) / (latency ? 10 : 1);
    point->value[PARAM_ECHO] = latency;
    return index < (size_t)2 * DATAGRAM_SIZES;
}

static bool sweep_streams(size_t index, bool every_size, struct params *point)
{
    static const int64_t few[] = {64, 4 * KIB, 64 * KIB, MIB};
    size_t sizes = every_size ? STREAM_SIZES : LENGTH(few);
    int64_t size = every_size ? swept_size(index % sizes) : few[index % sizes];
    bool latency = index < sizes;
    point->value[PARAM_SIZE] = size;
    point->value[PARAM_COUNT] = latency ? 1 : swept_count(size);
    point->value[PARAM_ITERATIONS] = latency ? swept_count(size) : 1;
    return index < 2 * sizes;
}

static bool check_latency(const struct params *params, bool measured, const char *remedy,
                          struct error *error)
{
    return measured ||
           (params->value[PARAM_MAX_LATENCY_P50] == UNSET &&
            params->value[PARAM_MAX_LATENCY_P99] == UNSET) ||
           FAIL(error, "a bound on latency needs round trips to measure: set %s", remedy);
}

static bool check_datagrams(const struct params *params, struct error *error)
{
    if (params->value[PARAM_SIZE] < SMALLEST_DATAGRAM)
        return FAIL(error, "a datagram holds %d bytes at least", SMALLEST_DATAGRAM);
    if (params->value[PARAM_SIZE] > params->value[PARAM_BUFFER_SIZE])
        return FAIL(error, "a datagram must fit the socket's buffer_size of %s",
                    units_size(params->value[PARAM_BUFFER_SIZE]).text);
    return check_latency(params, params->value[PARAM_ECHO], "echo: true", error);
}

static bool check_streams(const struct params *params, struct error *error)
{
    return check_latency(params, params->value[PARAM_COUNT] == 1, "count: 1, and many iterations",
                         error);
}

const struct test test_udpong = {
    .name = "udpong",
    .summary = "Timed datagrams on an rsocket or a kernel socket, one way or echoed.",
    .differences = "It runs on RoCE, where the stock program cannot: it completes the address "
                   "handles that librdmacm makes, and sets the TOS there. Counting starts only "
                   "once datagrams go by RDMA, and not by the library's silent kernel UDP. The "
                   "server's credits keep the client from overrunning it, so a lost datagram is "
                   "the fabric's; it is counted, and never sent again. The size is at most the MTU "
                   "less 8 and 2032 (IPv6: less 24, and 2020); the sweep skips what the port "
                   "cannot carry. librdmacm drops a datagram whose own header is damaged, so that "
                   "counts as a loss.",
    .spec = {{SETUP_RSOCKET, .transport = TRANSPORT_UD}, .inline_size = 64},
    .traffic = &traffic_datagrams,
    .params = PARAM_LIST({PARAM_SIZE, 1000, 0}, {PARAM_COUNT, 1000, 0}, {PARAM_ECHO, false, 0},
                         CLASS_PARAMS, {PARAM_ADDRESS_FORMAT, ADDRESS_AUTO, BIT(ADDRESS_GID) - 1}),
    .flags =
        FLAGS(COMMON_FLAGS, FLAG_FOR('S', PARAM_SIZE),
              {'T', NULL, FLAG_CHOOSES,
               .options = FLAGS(MODE_OPTIONS, OPTION_SOCKETS,
                                {'e', "echo", FLAG_TURNS_ON, .id = PARAM_ECHO, .value = "true"})}),
    .check = check_datagrams,
    .sweep = sweep_datagrams,
    .protocol = STOCK_UDPONG,
    .stock_port = 7174,
};

const struct test test_rstream = {
    .name = "rstream",
    .summary = "Timed turns on a stream rsocket or a TCP socket: the client sends its count, then "
               "the server.",
    .differences = "It connects without blocking in every mode, to keep a deadline. Each case of a "
                   "sweep has its own connection, and fails on its own. Latency is reported at a "
                   "count of 1 only. librdmacm fixes the retries at 7, and takes no TOS or ACK "
                   "timeout.",
    .spec = {.shape = {SETUP_RSOCKET, .transport = TRANSPORT_RC}},
    .traffic = &traffic_stream,
    .params = PARAM_LIST(STREAM_PARAMS, {PARAM_KEEPALIVE, UNSET, 0}),
    .flags = FLAGS(COMMON_FLAGS, STREAM_FLAGS, FLAG_FOR('k', PARAM_KEEPALIVE),
                   {'T', NULL, FLAG_CHOOSES,
                    .options = FLAGS(MODE_OPTIONS, OPTION_SOCKETS, OPTION_VERIFY,
                                     {'f', "fork", FLAG_IS_REFUSED, .value = "a forking server"},
                                     {'r', "resolve", FLAG_IS_REFUSED,
                                      .value = "resolving by rdma_getaddrinfo"})}),
    .check = check_streams,
    .sweep = sweep_streams,
};

const struct test test_riostream = {
    .name = "riostream",
    .summary = "As rstream, but each message is written straight into the other side's memory.",
    .differences = "As rstream. Each message in flight has its own slot, and all are compared. A "
                   "short send tells that they have landed, since on some adapters a write's last "
                   "byte can land before the rest.",
    .spec = {.shape = {SETUP_RSOCKET, .transport = TRANSPORT_RC}},
    .traffic = &traffic_mapped_stream,
    .params = PARAM_LIST(STREAM_PARAMS, {PARAM_API, API_RSOCKET, BIT(API_RSOCKET)}),
    .flags = FLAGS(COMMON_FLAGS, STREAM_FLAGS,
                   {'T', NULL, FLAG_CHOOSES, .options = FLAGS(MODE_OPTIONS, OPTION_VERIFY)}),
    .check = check_streams,
    .sweep = sweep_streams,
};
