/* The records in which the stock ping-pongs trade addresses: fields of hexadecimal digits, parted
 * by colons, with a NUL after the last. Pure functions. */
#pragma once

#include "model/worker_job.h"

enum {
    LONGEST_RECORDS = 256 * 52
};

/* The bytes that one side sends. */
size_t records_size(enum stock_protocol protocol);
/* `end` is what verbs_connect.c brings to its meeting. Only with `global` is its GID told. */
void records_write(enum stock_protocol protocol, const cJSON *end, int connection, bool global,
                   char *text);
/* Reads records_size() bytes into such an object, which the caller deletes. Fails unless they are
 * of that many connections, and of an end that `route` can reach. */
cJSON *records_read(enum stock_protocol protocol, const char *text, int connections,
                    const struct route *route, struct error *error);
/* Whether the first `size` bytes could begin them. */
bool records_check_start(enum stock_protocol protocol, const char *text, size_t size,
                         struct error *error);
