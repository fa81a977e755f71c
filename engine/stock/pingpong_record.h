/* The records in which the stock ping-pongs exchange addresses: fields of hexadecimal digits,
 * separated by colons, with a NUL after the last. These functions are pure. */
#pragma once

#include "model/step_value.h"

enum {
    MOST_RECORDS = 256, /* ibv_srq_pingpong always sends so many; the others send one */
    LONGEST_RECORDS = MOST_RECORDS * 52
};

/* How many bytes one side sends. */
size_t records_size(enum stock_protocol protocol);
/* Writes records_size() bytes, for the connections from `first` on. The GID is zero unless
 * `global`. */
void records_write(enum stock_protocol protocol, const struct qp_addresses *addresses,
                   uint32_t first, bool global, char *text);
/* Reads records_size() bytes into `addresses`, whose `qps` must have room for MOST_RECORDS. Fails
 * unless they describe that many connections, at a GID that `route` can reach. */
bool records_read(enum stock_protocol protocol, const char *text, uint32_t connections,
                  const struct route *route, struct qp_addresses *addresses, struct error *error);
/* Checks that the first `size` bytes could be the start of such records. */
bool records_check_start(enum stock_protocol protocol, const char *text, size_t size,
                         struct error *error);
