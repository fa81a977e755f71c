/* The short list of a run: the ports and hosts to look at, and the failures that could be pinned on
 * none. inquest.h decides who gets on it. */
#pragma once

#include "model/pair.h"

struct suspect {
    enum {
        SUSPECT_ENDPOINT, /* a port; or without one, a host */
        SUSPECT_PAIR,     /* one of the two, or the path between them */
        SUSPECT_RAIL,     /* what many pairs share */
        SUSPECT_DROPPED
    } kind;
    struct pair pair; /* of an endpoint, the first end is it */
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
    size_t *by_index; /* one more than the place in the list; after the seats come the hosts */
    bool changed;     /* somebody has come or gone since it was cleared */
};

void suspects_init(struct suspects *suspects, const struct endpoint *endpoints,
                   size_t endpoint_count, const char *const *rail_names, size_t rail_count);
/* Each adds the failures to an entry that is there already, and keeps that one's message. */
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
/* An array: the endpoints first. The caller deletes it. */
cJSON *suspects_to_json(const struct suspects *suspects);
void suspects_clear(struct suspects *suspects);
