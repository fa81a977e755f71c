/* The patterns whose pairs are stored, and their rounds. */
#include "plan/pairing_private.h"

#include <sys/param.h>

/* A host's places without a port are all one endpoint, so the same pair could come up again. */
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

/* The hosts of a pattern's pair of that number. False past its last. */
static bool hosts_of(enum pairs pattern, size_t hosts, size_t number, size_t pair[ENDS])
{
    size_t half = hosts / 2, evens = hosts - half;
    switch (pattern) {
    case PAIRS_COVER:
        pair[0] = number < half ? 2 * number : 0;
        pair[1] = MIN(2 * number + 1, hosts - 1);
        return number < evens;
    case PAIRS_RING:
        pair[0] = number < evens ? 2 * number : 2 * (number - evens) + 1;
        pair[1] = (pair[0] + 1) % hosts;
        return number < hosts;
    case PAIRS_BISECTION:
        pair[0] = number % half;
        pair[1] = half + number;
        return number < evens;
    default:
        pair[0] = pair[1] = number;
        return number < hosts;
    }
}

/* To the first host that is on the rail. If that one is dead, the living meet at their first too.
 */
static void add_incast(struct pairing *pairing, size_t rail, size_t clients_rail)
{
    bool again = false;
    for (size_t server = 0; server < pairing->rails->host_count; server++) {
        size_t index = index_of(pairing, server, rail);
        if (again ? !is_alive(pairing, index) : is_left_out(pairing, index))
            continue;
        for (size_t client = 0; client < pairing->rails->host_count; client++)
            if (client != server &&
                (!again || is_alive(pairing, index_of(pairing, client, clients_rail))))
                pairing_add(pairing, index, index_of(pairing, client, clients_rail));
        if (is_alive(pairing, index))
            return;
        again = true;
    }
}

static void add_between(struct pairing *pairing, size_t rail, size_t clients_rail)
{
    if (pairing->rule.pattern == PAIRS_INCAST) {
        add_incast(pairing, rail, clients_rail);
        return;
    }
    for (size_t i = 0, hosts[ENDS];
         hosts_of(pairing->rule.pattern, pairing->rails->host_count, i, hosts); i++)
        if (hosts[0] != hosts[1] || rail <= clients_rail)
            pairing_add(pairing, index_of(pairing, hosts[0], rail),
                        index_of(pairing, hosts[1], clients_rail));
}

static void add_pattern(struct pairing *pairing)
{
    size_t rails = pairing->rails->count;
    for (size_t shift = first_shift(pairing); shift < shifts_end(pairing); shift++)
        for (size_t rail = 0; rail < rails; rail++)
            add_between(pairing, rail, (rail + shift) % rails);
}

/* Another that has none either, if there is one. `index` itself if there is nobody. */
static size_t find_partner(const struct pairing *pairing, const bool *tested, size_t index)
{
    size_t rails = pairing->rails->count, indexes = rails * pairing->rails->host_count,
           found = index;
    for (size_t other = 0; other < indexes; other++) {
        if (other / rails == index / rails || (tested[other] && found != index) ||
            !mode_allows(pairing, index, other) || !is_alive(pairing, other))
            continue;
        if (!tested[other])
            return other;
        found = other;
    }
    return found;
}

static void pair_untested_endpoints(struct pairing *pairing)
{
    size_t indexes = pairing->rails->count * pairing->rails->host_count;
    bool *tested = xcalloc(indexes, sizeof(bool));
    for (size_t i = 0; i < pairing->stored; i++) {
        const size_t *both = pairing->pairs[i].indexes;
        if (is_alive(pairing, both[0]) && is_alive(pairing, both[1]))
            tested[both[0]] = tested[both[1]] = true;
    }
    for (size_t index = 0; index < indexes; index++) {
        size_t partner = tested[index] || !is_alive(pairing, index)
                             ? index
                             : find_partner(pairing, tested, index);
        if (partner != index) {
            pairing_add(pairing, MIN(index, partner), MAX(index, partner));
            tested[index] = tested[partner] = true;
        }
    }
    free(tested);
}

/* Each pair takes the first round from which both its ends are free. A dead one needs no turn. */
static void assign_rounds(struct pairing *pairing)
{
    size_t rails = pairing->rails->count;
    size_t *free_from = xcalloc(rails * pairing->rails->host_count, sizeof(size_t));
    bool *shares = xcalloc(rails * pairing->rails->host_count, sizeof(bool));
    for (struct pair *pair = pairing->pairs; pair < pairing->pairs + pairing->stored; pair++) {
        size_t server = pair->indexes[0], client = pair->indexes[1];
        if (endpoint_is_alive(&pair->ends[0]) && endpoint_is_alive(&pair->ends[1])) {
            pair->round = MAX(free_from[server] - shares[server], free_from[client]);
            free_from[server] = free_from[client] = pair->round + 1;
            shares[client] = false;
            shares[server] = pairing->rule.pattern == PAIRS_INCAST;
        }
        pairing->rounds = MAX(pairing->rounds, pair->round + 1);
    }
    free(shares);
    free(free_from);
}

static void sort_by_round(struct pairing *pairing)
{
    size_t *starts = xcalloc(pairing->rounds + 1, sizeof(size_t));
    struct pair *sorted = xcalloc(pairing->stored, sizeof(*sorted));
    for (size_t i = 0; i < pairing->stored; i++)
        starts[pairing->pairs[i].round + 1]++;
    for (size_t round = 1; round < pairing->rounds; round++)
        starts[round] += starts[round - 1];
    for (size_t i = 0; i < pairing->stored; i++)
        sorted[starts[pairing->pairs[i].round]++] = pairing->pairs[i];
    free(pairing->pairs);
    free(starts);
    pairing->pairs = sorted;
}

static bool is_computed(const struct pairing *pairing)
{
    return pairing->rule.pattern == PAIRS_ALL && !pairing->rule.listed;
}

void pairing_make(struct pairing *pairing, const struct rails *rails, struct pairing_rule rule)
{
    *pairing = (struct pairing){.rails = rails, .rule = rule};
    if (rails->host_count == 1)
        pairing->rule.pattern = PAIRS_LOOPBACK;
    if (is_computed(pairing)) {
        pairing_count_all(pairing);
        return;
    }
    if (rule.listed)
        pairing_add_list(pairing);
    else
        add_pattern(pairing);
    if (!rule.listed && pairing->rule.pattern != PAIRS_LOOPBACK)
        pair_untested_endpoints(pairing);
    pairing->count = (int64_t)pairing->stored;
    if (pairing->stored) {
        assign_rounds(pairing);
        sort_by_round(pairing);
    }
}

static size_t start_of(const struct pairing *pairing, size_t round)
{
    size_t low = 0, high = pairing->stored;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pairing->pairs[middle].round < round)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct pair *pairing_round(struct pairing *pairing, size_t round, size_t *count)
{
    if (is_computed(pairing)) {
        pairing_compute_round(pairing, round);
        *count = pairing->stored;
        return pairing->pairs;
    }
    *count = start_of(pairing, round + 1) - start_of(pairing, round);
    return pairing->pairs + start_of(pairing, round);
}

void pairing_clear(struct pairing *pairing)
{
    free(pairing->pairs);
    *pairing = (struct pairing){0};
}
