/* A list of suspects, or the watch list. A part is in it once, with all its causes. */
#pragma once

#include "diagnosis/blame.h"

struct suspect {
    enum part_kind kind;
    /* A port's or a host's first set has one endpoint. A rail has one or two, which tell its rails.
     */
    struct endpoint_set sets[ENDS];
    bool confirmed;
    bool is_local; /* its own host reported the fault, so no search was needed */
    struct cause_set causes;
    enum cause cause; /* the first */
    int64_t failures; /* results */
    char *message, *advice;
    /* Of a link or a switch, whose first set has one port of its rail: */
    int part; /* its number in the topology */
    bool both_directions;
    const char *planned_switch; /* borrowed: the name of one that has no number; else NULL */
};

struct suspects {
    /* It borrows these. */
    const struct endpoint *endpoints;
    size_t endpoint_count, rail_count;

    struct suspect *list;
    size_t count;
    size_t *by_index; /* each port's position in the list plus 1, or 0; then each host's */
};

void suspects_init(struct suspects *suspects, const struct endpoint *endpoints,
                   size_t endpoint_count, size_t rail_count);
void suspects_copy(struct suspects *copy, const struct suspects *suspects);
void suspects_clear(struct suspects *suspects);

/* Copies the part's kind, sets, flags, causes and failures. If the part is listed already, that
 * entry gains the causes and failures, and keeps its message unless only this one is confirmed. The
 * entry is valid until the next is added. */
struct suspect *suspects_add(struct suspects *suspects, const struct suspect *part,
                             const struct error *why) NEVER_NULL;
void suspects_add_all(struct suspects *list, const struct suspects *suspects);
/* For a local fault that the endpoint reported: of its port, or of its whole host.
 */
void suspects_add_local(struct suspects *suspects, size_t index, const struct error *why,
                        int results);
/* NULL if the port is not listed. */
struct suspect *suspects_find_port(const struct suspects *suspects, size_t index);
/* Likewise, for a link or a switch. */
struct suspect *suspects_find_part(const struct suspects *suspects, enum part_kind kind, int part);
/* Takes a listed port out. Its entry goes in suspects_finish(). */
void suspects_withdraw_port(struct suspects *suspects, size_t index);
/* Whether that group or pair is listed. */
bool suspects_have(const struct suspects *suspects, enum part_kind kind,
                   const struct endpoint_set sets[ENDS]);
/* A listed port, group or pair that the pair crosses, or NULL. */
struct suspect *suspects_find_crossed(const struct suspects *suspects, const size_t pair[ENDS]);
void suspect_count_failures(struct suspect *suspect, const struct cause_set *causes,
                            int64_t failures);
/* The rail that all its ports are on, or `rail_count` if there are several. */
size_t suspect_rail(const struct suspects *suspects, const struct suspect *suspect);
/* Makes one entry of a host's ports where all that are `tested` fail alike, and takes the
 * confirmation from hosts that were all lost. The list cannot be searched afterwards. */
void suspects_finish(struct suspects *suspects, const bool *tested);
