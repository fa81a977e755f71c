#include "traffic/rping_text.h"

#include <inttypes.h>
#include <stdio.h>

/* After its number come the characters from 'A' to 'z', round and round, one further on each time.
 */
void rping_text_fill(int64_t ping, uint8_t *data, size_t size)
{
    size_t start = (size_t)snprintf((char *)data, size, "rdma-ping-%" PRId64 ": ", ping);
    for (size_t i = start; i < size; i++)
        data[i] = (uint8_t)('A' + ((size_t)ping + i - start) % ('z' - 'A' + 1));
    data[size - 1] = '\0';
}

bool rping_text_check(const uint8_t *expected, const uint8_t *data, size_t size,
                      struct error *error)
{
    for (size_t i = 0; i < size; i++)
        if (data[i] != expected[i])
            return FAIL_AS(error, CAUSE_DATA_CORRUPTION,
                           "at offset %zu expected 0x%02x and got 0x%02x", i, expected[i], data[i]);
    return true;
}
