#include "plan/pairing.h"

#include <sys/param.h>

struct seat {
    int next_round;
    bool tested; /* has a live partner */
};

struct matcher {
    struct pairing *pairing;
    const struct rail *rail;
    size_t host_count;
    struct seat *seats;  /* by host, for this rail */
    bool *told_portless; /* by the client's host, for all rails */
};

static bool is_alive(const struct matcher *matcher, size_t host)
{
    return endpoint_is_alive(&matcher->rail->members[host]);
}

static void match(struct matcher *matcher, size_t one, size_t other)
{
    size_t server = MIN(one, other), client = MAX(one, other);
    const struct endpoint *members = matcher->rail->members;
    /* Without a port in it, the pair would be the same one on every rail. */
    if (!members[server].port && !members[client].port) {
        if (matcher->told_portless[client])
            return;
        matcher->told_portless[client] = true;
    }
    struct pair *pair = APPEND(matcher->pairing->pairs, matcher->pairing->count);
    *pair = (struct pair){{members[server], members[client]}, 0};
    if (is_alive(matcher, server) && is_alive(matcher, client)) {
        pair->round = MAX(matcher->seats[server].next_round, matcher->seats[client].next_round);
        matcher->seats[server] = matcher->seats[client] = (struct seat){pair->round + 1, true};
    }
}

static void match_the_stranded(struct matcher *matcher)
{
    size_t count = matcher->host_count, waiting = count;
    for (size_t host = 0; host < count; host++) {
        if (!is_alive(matcher, host) || matcher->seats[host].tested)
            continue;
        if (waiting < count)
            match(matcher, waiting, host);
        waiting = waiting < count ? count : host;
    }
    for (size_t host = 0; waiting < count && host < count; host++) {
        if (host != waiting && is_alive(matcher, host)) {
            match(matcher, waiting, host);
            return;
        }
    }
}

static void cover(struct matcher *matcher)
{
    for (size_t host = 0; host < matcher->host_count; host += 2)
        match(matcher, host, (host + 1) % matcher->host_count);
    match_the_stranded(matcher);
}

static void sort_by_round(struct pairing *pairing)
{
    struct pairing sorted = {0};
    for (int round = 0; sorted.count < pairing->count; round++)
        for (size_t i = 0; i < pairing->count; i++)
            if (pairing->pairs[i].round == round)
                *APPEND(sorted.pairs, sorted.count) = pairing->pairs[i];
    free(pairing->pairs);
    *pairing = sorted;
}

void pairing_make(struct pairing *pairing, const struct rails *rails, enum pairs pattern)
{
    *pairing = (struct pairing){0};
    struct matcher matcher = {.pairing = pairing, .host_count = rails->host_count};
    matcher.told_portless = xcalloc(rails->host_count, sizeof(bool));
    for (size_t i = 0; i < rails->count; i++) {
        matcher.rail = &rails->list[i];
        matcher.seats = xcalloc(rails->host_count, sizeof(*matcher.seats));
        if (pattern == PAIRS_COVER)
            cover(&matcher);
        for (size_t host = 0; pattern == PAIRS_LOOPBACK && host < rails->host_count; host++)
            match(&matcher, host, host);
        free(matcher.seats);
    }
    free(matcher.told_portless);
    sort_by_round(pairing);
}

size_t pairing_round_length(const struct pairing *pairing, size_t start)
{
    size_t end = start;
    while (end < pairing->count && pairing->pairs[end].round == pairing->pairs[start].round)
        end++;
    return end - start;
}

void pairing_clear(struct pairing *pairing)
{
    free(pairing->pairs);
    *pairing = (struct pairing){0};
}
