#include "diagnosis/suspects.h"

/* To keep the list short, further pairs are counted in their rail's entry. */
enum {
    MOST_PAIRS = 64
};

void suspects_init(struct suspects *suspects, const struct endpoint *endpoints,
                   size_t endpoint_count, const char *const *rail_names, size_t rail_count)
{
    *suspects = (struct suspects){
        endpoints, rail_names, endpoint_count, rail_count,
        .by_index = xcalloc(endpoint_count + endpoint_count / rail_count, sizeof(size_t))};
}

static struct suspect *add_entry(struct suspects *suspects, struct suspect entry,
                                 const struct error *why)
{
    entry.cause = why->cause;
    entry.message = xstrdup(why->message);
    entry.advice = xstrdup(error_advice(why));
    *APPEND(suspects->list, suspects->count) = entry;
    suspects->changed = true;
    return &suspects->list[suspects->count - 1];
}

static void count_failures(struct suspect *suspect, const struct error *why, int64_t failures)
{
    suspect->causes.has[why->cause] = true;
    suspect->failures += failures;
}

/* A confirmed endpoint explains the suspect pairs that it is in, so they leave the list. */
static void drop_pairs_of(struct suspects *suspects, size_t index, enum cause cause)
{
    for (struct suspect *each = suspects->list;
         suspects->pair_count && each < suspects->list + suspects->count; each++) {
        if (each->kind == SUSPECT_PAIR && each->causes.has[cause] &&
            (each->pair.indexes[0] == index || each->pair.indexes[1] == index)) {
            each->kind = SUSPECT_DROPPED;
            suspects->pair_count--;
        }
    }
}

void suspects_add_endpoint(struct suspects *suspects, const struct pair *pair, int end,
                           const struct error *why, int64_t failures)
{
    struct endpoint endpoint = pair->ends[end];
    size_t index = pair->indexes[end];
    if (!host_is_reached(endpoint.host) || (endpoint.host->problem.cause == why->cause))
        endpoint.port = NULL;
    size_t *position =
        &suspects
             ->by_index[endpoint.port ? index
                                      : suspects->endpoint_count + index / suspects->rail_count];
    if (!*position) {
        add_entry(suspects, (struct suspect){SUSPECT_ENDPOINT, .pair = {{endpoint}, {index}, 0}},
                  why);
        *position = suspects->count;
        drop_pairs_of(suspects, index, why->cause);
    }
    count_failures(&suspects->list[*position - 1], why, failures);
}

void suspects_add_pair(struct suspects *suspects, const struct pair *pair, const struct error *why)
{
    for (struct suspect *each = suspects->list; each && each < suspects->list + suspects->count;
         each++) {
        const size_t *a = each->pair.indexes, *b = pair->indexes;
        if (each->kind == SUSPECT_PAIR &&
            ((a[0] == b[0] && a[1] == b[1]) || (a[0] == b[1] && a[1] == b[0]))) {
            count_failures(each, why, 1);
            return;
        }
    }
    if (suspects->pair_count == MOST_PAIRS) {
        struct error many = *why;
        error_prepend(&many, "more pairs fail than are listed, such as: ");
        suspects_add_rail(suspects, pair, &many, 1);
        return;
    }
    suspects->pair_count++;
    count_failures(add_entry(suspects, (struct suspect){SUSPECT_PAIR, .pair = *pair}, why), why, 1);
}

static struct suspect *find_rail(const struct suspects *suspects, size_t rail)
{
    for (size_t i = 0; i < suspects->count; i++)
        if (suspects->list[i].kind == SUSPECT_RAIL &&
            suspects->list[i].pair.indexes[0] % suspects->rail_count == rail)
            return &suspects->list[i];
    return NULL;
}

void suspects_add_rail(struct suspects *suspects, const struct pair *example,
                       const struct error *why, int64_t failures)
{
    struct suspect *rail = find_rail(suspects, example->indexes[0] % suspects->rail_count);
    count_failures(
        rail ? rail : add_entry(suspects, (struct suspect){SUSPECT_RAIL, .pair = *example}, why),
        why, failures);
}

bool suspects_has_endpoint(const struct suspects *suspects, size_t index)
{
    return suspects->by_index[index] != 0;
}

bool suspects_has_endpoint_for(const struct suspects *suspects, size_t index, enum cause cause)
{
    return suspects_has_endpoint(suspects, index) &&
           suspects->list[suspects->by_index[index] - 1].causes.has[cause];
}

bool suspects_has_rail_for(const struct suspects *suspects, size_t rail, enum cause cause)
{
    const struct suspect *found = find_rail(suspects, rail);
    return found && found->causes.has[cause];
}

void suspects_clear(struct suspects *suspects)
{
    for (size_t i = 0; i < suspects->count; i++) {
        free(suspects->list[i].message);
        free(suspects->list[i].advice);
    }
    free(suspects->list);
    free(suspects->by_index);
    *suspects = (struct suspects){0};
}
