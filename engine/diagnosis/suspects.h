/* The suspects of a run: the ports and hosts to look at, and the pairs and rails whose failures no
 * one endpoint explains. fault_isolation.h decides what is added. */
#pragma once

#include "model/pair.h"

struct suspect {
    enum {
        SUSPECT_ENDPOINT, /* a port; or without one, a host */
        SUSPECT_PAIR,     /* one of the two, or the path between them */
        SUSPECT_RAIL,     /* what many pairs share */
        SUSPECT_DROPPED   /* a pair, since explained by one of its endpoints */
    } kind;
    struct pair pair; /* a suspect endpoint is the first end */
    struct cause_set causes;
    enum cause cause; /* the first */
    int64_t failures;
    char *message, *advice;
};

struct suspects {
    /* It borrows these. */
    const struct endpoint *endpoints;
    const char *const *rail_names;
    size_t endpoint_count, rail_count;

    struct suspect *list;
    size_t count, pair_count;
    size_t *by_index; /* each endpoint's position in the list plus 1, or 0; then each host's */
    bool changed;     /* an entry was added since the owner last reset this */
};

void suspects_init(struct suspects *suspects, const struct endpoint *endpoints,
                   size_t endpoint_count, const char *const *rail_names, size_t rail_count);
/* If the suspect is listed already, these add to its causes and failures, and keep its message. */
void suspects_add_endpoint(struct suspects *suspects, const struct pair *pair, int end,
                           const struct error *why, int64_t failures);
void suspects_add_pair(struct suspects *suspects, const struct pair *pair, const struct error *why);
void suspects_add_rail(struct suspects *suspects, const struct pair *example,
                       const struct error *why, int64_t failures);
/* Whether the endpoint, or the rail as a whole, is a suspect for that cause. */
bool suspects_has_endpoint_for(const struct suspects *suspects, size_t index, enum cause cause);
bool suspects_has_rail_for(const struct suspects *suspects, size_t rail, enum cause cause);
/* For any cause. */
bool suspects_has_endpoint(const struct suspects *suspects, size_t index);

void suspects_clear(struct suspects *suspects);
