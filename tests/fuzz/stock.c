/* The addresses that a stock ping-pong sends over TCP. The first byte chooses the tool, and the
 * last record is repeated until there are enough. What is accepted must be written back the same.
 */
#include "fuzz.h"
#include "stock/pingpong_record.h"

static void check_round_trip(enum stock_protocol protocol, const cJSON *end, int connections,
                             const struct route *route)
{
    char text[LONGEST_RECORDS];
    records_write(protocol, end, 0, true, text);
    cJSON *again = records_read(protocol, text, connections, route, &(struct error){0});
    static const char *const kept[] = {"lid", "gid", "senders", "receivers"};
    for (size_t i = 0; i < LENGTH(kept); i++)
        REQUIRE(cJSON_Compare(json_get(end, kept[i]), json_get(again, kept[i]), true));
    cJSON_Delete(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    enum stock_protocol protocol = STOCK_PINGPONG + data[0] % 3;
    int connections = protocol == STOCK_SRQ ? 1 + data[0] / 3 % 4 : 1;
    struct route route = {.global = data[0] & 0x80,
                          .gid = {.type = data[0] & 0x80 ? GID_ROCE_V2 : GID_IB}};
    size_t whole = records_size(protocol),
           one = records_size(protocol == STOCK_SRQ ? STOCK_PINGPONG : protocol);
    char *text = xcalloc(whole, 1);
    for (size_t i = 0; i < whole; i++)
        text[i] = (char)(i + 1 < size ? data[i + 1] : i >= one ? (uint8_t)text[i - one] : 0);

    struct error error = {0};
    cJSON *end = records_read(protocol, text, connections, &route, &error);
    REQUIRE(end ? !error.cause : cause_status(error.cause) == STATUS_FAIL && *error.message);
    if (end)
        check_round_trip(protocol, end, connections, &route);
    cJSON_Delete(end);
    free(text);
    return 0;
}
