/* The addresses that a stock ping-pong sends over TCP. The first byte chooses the tool, and the
 * last record is repeated until there are enough. What is accepted must be written back the same.
 */
#include <string.h>

#include "fuzz.h"
#include "stock/pingpong_record.h"

static void check_round_trip(enum stock_protocol protocol, const struct qp_addresses *read,
                             const struct route *route)
{
    char text[LONGEST_RECORDS];
    struct qp_address qps[MOST_RECORDS];
    struct qp_addresses again = {.qps = qps};
    records_write(protocol, read, 0, true, text);
    REQUIRE(records_read(protocol, text, read->count, route, &again, &(struct error){0}));
    REQUIRE(again.lid == read->lid && again.srqn == read->srqn &&
            address_equal(&again.gid, &read->gid));
    REQUIRE(memcmp(again.qps, read->qps, read->count * sizeof(*qps)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    enum stock_protocol protocol = STOCK_PINGPONG + data[0] % 3;
    uint32_t connections = protocol == STOCK_SRQ ? 1 + data[0] / 3 % 4 : 1;
    struct route route = {.global = data[0] & 0x80,
                          .gid = {.type = data[0] & 0x80 ? GID_ROCE_V2 : GID_IB}};
    size_t whole = records_size(protocol),
           one = records_size(protocol == STOCK_SRQ ? STOCK_PINGPONG : protocol);
    char *text = xcalloc(whole, 1);
    for (size_t i = 0; i < whole; i++)
        text[i] = (char)(i + 1 < size ? data[i + 1] : i >= one ? (uint8_t)text[i - one] : 0);

    struct error error = {0};
    struct qp_address qps[MOST_RECORDS];
    struct qp_addresses addresses = {.qps = qps};
    bool ok = records_read(protocol, text, connections, &route, &addresses, &error);
    REQUIRE(ok ? !error.cause : cause_status(error.cause) == STATUS_FAIL && *error.message);
    if (ok)
        check_round_trip(protocol, &addresses, &route);
    free(text);
    return 0;
}
