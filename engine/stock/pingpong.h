/* What the stock ibv_*_pingpong programs say over their TCP connection. */
#pragma once

#include "stock/state.h"

/* Puts each program's addresses into `stock->values`. A client sends its own first. A server keeps
 * its own back until STEP_START, since the stock client sends as soon as it has them. */
bool pingpong_exchange_addresses(struct stock_peers *stock, const struct qp_addresses *own,
                                 struct error *error);
/* At STEP_START: the server sends its addresses, and the client answers "done". */
bool pingpong_start(const struct stock_peers *stock, struct error *error);
/* At ibv_xsrq_pingpong's STEP_START: the same without the answer. */
bool pingpong_start_xsrq(const struct stock_peers *stock, struct error *error);
/* At ibv_xsrq_pingpong's STEP_DONE: the client says "END", and then the server does. */
bool pingpong_end_xsrq(const struct stock_peers *stock, struct error *error);
