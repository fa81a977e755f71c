#include "stock/rping.h"

#include <inttypes.h>
#include <stdio.h>

#include "traffic/one_sided.h"

/* After the ping's number, the characters from 'A' to 'z' repeat. Each ping starts one further on.
 */
static void fill_text(int64_t ping, uint8_t *data, size_t size)
{
    size_t start = (size_t)snprintf((char *)data, size, "rdma-ping-%" PRId64 ": ", ping);
    for (size_t i = start; i < size; i++)
        data[i] = (uint8_t)('A' + ((size_t)ping + i - start) % ('z' - 'A' + 1));
    data[size - 1] = '\0';
}

static bool run(struct traffic_context *context, struct error *error)
{
    static const struct echoed_payload text = {RPING_MIN_SIZE, fill_text};
    return one_sided_run(context, &text, error);
}

const struct traffic rping_traffic = {run, .measures = 0};
