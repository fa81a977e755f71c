#include "stock/protocols.h"

#include "base/clock.h"
#include "stock/pingpong.h"
#include "stock/rping.h"
#include "stock/udpong_client.h"
#include "stock/udpong_server.h"

/* A ping-pong with a higher count than ours keeps sending, and it has no disconnect that would
 * show that. */
#define PINGPONG_OVERRUN_WAIT (200 * MILLISECOND)

static const struct protocol_row rows[STOCK_PROTOCOLS] = {
    [STOCK_CM] = {0},
    [STOCK_RPING] = {.client_disconnects_first = true, .traffic = {&rping_traffic, &rping_traffic}},
    [STOCK_PINGPONG] = {.overrun_wait = PINGPONG_OVERRUN_WAIT,
                        .exchange_addresses = pingpong_exchange_addresses,
                        .at_start = pingpong_start},
    [STOCK_SRQ] = {.overrun_wait = PINGPONG_OVERRUN_WAIT,
                   .exchange_addresses = pingpong_exchange_addresses,
                   .at_start = pingpong_start},
    [STOCK_XSRQ] = {.overrun_wait = PINGPONG_OVERRUN_WAIT,
                    .exchange_addresses = pingpong_exchange_addresses,
                    .at_start = pingpong_start_xsrq,
                    .at_done = pingpong_end_xsrq},
    [STOCK_UDPONG] =
        {.traffic =
             {[SIDE_SERVER] = &udpong_server_traffic, [SIDE_CLIENT] = &udpong_client_traffic}},
};

const struct protocol_row *protocol_row(enum stock_protocol protocol)
{
    return &rows[protocol];
}
