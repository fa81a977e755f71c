#include "plan/pairing_add.h"

/* An endpoint whose port is missing is known by its host alone. So two pairs on different rails can
 * have the same id, and only the first of them is kept. */
static bool is_duplicate(const struct pairing *pairing, const struct pair *pair)
{
    size_t rails = pairing->rails->count;
    for (size_t i = 0; !(pair->ends[0].port && pair->ends[1].port) && i < rails * rails; i++) {
        size_t server = pair->indexes[0] / rails * rails + i / rails,
               client = pair->indexes[1] / rails * rails + i % rails;
        struct pair other = pair_of(pairing, server, client);
        if (mode_allows(pairing, server, client) && !is_left_out(pairing, server) &&
            !is_left_out(pairing, client) && other.ends[0].port == pair->ends[0].port &&
            other.ends[1].port == pair->ends[1].port)
            return server != pair->indexes[0] || client != pair->indexes[1];
    }
    return false;
}

void pairing_add(struct pairing *pairing, size_t server, size_t client)
{
    struct pair pair = pair_of(pairing, server, client);
    if (!is_left_out(pairing, server) && !is_left_out(pairing, client) &&
        !is_duplicate(pairing, &pair))
        *APPEND(pairing->pairs, pairing->stored) = pair;
}
