#include "diagnosis/fault_isolation.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    /* Of each seat. The counts go on, so memory does not grow with the pairs. */
    FAILURES_KEPT = 4,
    /* In one case: runs alone, and of those, runs to find any good pair at all. */
    MOST_CHECKS = 256,
    MOST_SEARCHES = 8
};
#define NOBODY SIZE_MAX

void fault_isolation_open(struct fault_isolation *fault_isolation)
{
    fault_isolation->records =
        xcalloc(fault_isolation->suspects->endpoint_count, sizeof(*fault_isolation->records));
}

void fault_isolation_note_pass(struct fault_isolation *fault_isolation, const struct pair *pair)
{
    for (int end = 0; end < ENDS; end++)
        fault_isolation->records[pair->indexes[end]].passes[end]++;
}

void fault_isolation_note_failure(struct fault_isolation *fault_isolation, const struct pair *pair,
                                  const struct error *failure, int64_t baseline)
{
    struct record *server = &fault_isolation->records[pair->indexes[0]],
                  *client = &fault_isolation->records[pair->indexes[1]];
    server->failures[0]++;
    client->failures[1]++;
    if (server->pair_failures >= FAILURES_KEPT && client->pair_failures >= FAILURES_KEPT)
        return;
    server->pair_failures++;
    client->pair_failures++;
    *APPEND(fault_isolation->pair_failures, fault_isolation->pair_failure_count) =
        (struct pair_failure){*pair, failure->cause, xstrdup(failure->message),
                              xstrdup(failure->advice), baseline};
}

static int64_t failures_of(const struct record *record)
{
    return record->failures[0] + record->failures[1];
}

static int64_t passes_of(const struct record *record)
{
    return record->passes[0] + record->passes[1];
}

static bool is_explained(const struct fault_isolation *fault_isolation,
                         const struct pair_failure *pair_failure)
{
    return fault_isolation->records[pair_failure->pair.indexes[0]].finding == GUILTY ||
           fault_isolation->records[pair_failure->pair.indexes[1]].finding == GUILTY;
}

/* `index` takes that role. */
static struct pair pair_up(const struct fault_isolation *fault_isolation, size_t index, int role,
                           size_t partner)
{
    struct pair pair = {0};
    pair.indexes[role] = index;
    pair.indexes[!role] = partner;
    for (int end = 0; end < ENDS; end++)
        pair.ends[end] = fault_isolation->suspects->indexes[pair.indexes[end]];
    return pair;
}

static enum status check(struct fault_isolation *fault_isolation, const struct pair *pair,
                         const struct pair_failure *like)
{
    enum status status = fault_isolation->checks++ < MOST_CHECKS
                             ? fault_isolation->check(fault_isolation->context, pair, like)
                             : STATUS_ERROR;
    if (status == STATUS_PASS)
        fault_isolation_note_pass(fault_isolation, pair);
    return status;
}

/* The seat that is likeliest to be good, on the rail of `like` and on neither of these hosts. It
 * took part in the case; and unless `role` is -1, it has passed in that. `shunned` is the last
 * resort. */
static size_t find_likeliest(const struct fault_isolation *fault_isolation, size_t like, int role,
                             const size_t apart[2], size_t shunned)
{
    const struct suspects *suspects = fault_isolation->suspects;
    size_t rails = suspects->rail_count, best = NOBODY;
    int64_t fewest = INT64_MAX;
    for (size_t index = like % rails; index < suspects->endpoint_count; index += rails) {
        const struct record *record = &fault_isolation->records[index];
        int64_t doubt = index == shunned ? INT64_MAX - 1 : failures_of(record);
        if (index / rails != apart[0] / rails && index / rails != apart[1] / rails &&
            doubt < fewest &&
            (role < 0 ? passes_of(record) + failures_of(record) : record->passes[role]) > 0 &&
            record->finding != GUILTY && !suspects_has_endpoint(suspects, index) &&
            endpoint_is_alive(&suspects->indexes[index])) {
            best = index;
            fewest = doubt;
        }
    }
    return best;
}

/* Never the partner that it failed with: failing again would not tell the port from the path. Where
 * nobody else has passed, two others are tried with each other. */
static size_t find_good_partner(struct fault_isolation *fault_isolation,
                                const struct pair_failure *pair_failure, int role)
{
    size_t index = pair_failure->pair.indexes[role], old = pair_failure->pair.indexes[!role];
    size_t partner = find_likeliest(fault_isolation, old, !role, (size_t[]){index, old}, NOBODY);
    if (partner != NOBODY || fault_isolation->searches >= MOST_SEARCHES ||
        suspects_has_rail_for(fault_isolation->suspects,
                              index % fault_isolation->suspects->rail_count, pair_failure->cause))
        return partner;
    partner = find_likeliest(fault_isolation, old, -1, (size_t[]){index, old}, NOBODY);
    size_t third = partner == NOBODY ? NOBODY
                                     : find_likeliest(fault_isolation, index, -1,
                                                      (size_t[]){index, partner}, old);
    if (third == NOBODY)
        return NOBODY;
    fault_isolation->searches++;
    struct pair pair = pair_up(fault_isolation, third, role, partner);
    return check(fault_isolation, &pair, pair_failure) == STATUS_PASS ? partner : NOBODY;
}

static void convict(struct fault_isolation *fault_isolation,
                    const struct pair_failure *pair_failure, int role, size_t witness)
{
    struct record *record = &fault_isolation->records[pair_failure->pair.indexes[role]];
    int64_t failures = failures_of(record);
    struct error why;
    record->finding = GUILTY;
    error_set(&why, pair_failure->cause,
              "it failed in %" PRId64 " of its %" PRId64 " pair%s of a case", failures,
              failures + passes_of(record), PLURAL(failures + passes_of(record)));
    if (witness != NOBODY)
        error_append(&why, ", and again with %s, which passes with others",
                     endpoint_label(&fault_isolation->suspects->indexes[witness]).text);
    error_append(&why, ". One failure: %s", pair_failure->message);
    error_advise(&why, "%s", pair_failure->advice);
    suspects_add_endpoint(fault_isolation->suspects, &pair_failure->pair, role, &why, failures);
}

static void examine(struct fault_isolation *fault_isolation,
                    const struct pair_failure *pair_failure, int role)
{
    size_t index = pair_failure->pair.indexes[role];
    if (index == pair_failure->pair.indexes[!role] ||
        suspects_has_endpoint_for(fault_isolation->suspects, index, pair_failure->cause)) {
        convict(fault_isolation, pair_failure, role, NOBODY);
        return;
    }
    size_t partner = find_good_partner(fault_isolation, pair_failure, role);
    enum status status = STATUS_ERROR;
    if (partner != NOBODY) {
        struct pair pair = pair_up(fault_isolation, index, role, partner);
        status = check(fault_isolation, &pair, pair_failure);
    }
    if (status == STATUS_FAIL)
        convict(fault_isolation, pair_failure, role, partner);
    else
        fault_isolation->records[index].finding = status == STATUS_PASS ? CLEARED : UNDECIDED;
}

/* One end of one mishap. */
struct lead {
    const struct pair_failure *pair_failure;
    int role;
    int64_t known, failures, passes;
};

/* Those that are known already come first; then those that would explain the most. */
static int compare_leads(const void *left, const void *right)
{
    const struct lead *a = left, *b = right;
    const int64_t order[] = {b->known - a->known, b->failures - a->failures, a->passes - b->passes,
                             a->pair_failure - b->pair_failure, a->role - b->role};
    for (size_t i = 0; i < LENGTH(order); i++)
        if (order[i])
            return order[i] < 0 ? -1 : 1;
    return 0;
}

/* The partner of a guilty one is examined too, unless it has passed: it could be a second. */
static void follow_leads(struct fault_isolation *fault_isolation)
{
    size_t count = ENDS * fault_isolation->pair_failure_count;
    struct lead *leads = xcalloc(count, sizeof(*leads));
    for (size_t i = 0; i < count; i++) {
        const struct pair_failure *pair_failure = &fault_isolation->pair_failures[i / ENDS];
        size_t index = pair_failure->pair.indexes[i % ENDS];
        leads[i] = (struct lead){
            pair_failure, (int)(i % ENDS),
            suspects_has_endpoint_for(fault_isolation->suspects, index, pair_failure->cause),
            failures_of(&fault_isolation->records[index]),
            passes_of(&fault_isolation->records[index])};
    }
    qsort(leads, count, sizeof(*leads), compare_leads);
    /* Twice, since a good partner may turn up after somebody needed one. */
    for (size_t i = 0; i < 2 * count; i++) {
        const struct lead *lead = &leads[i % count];
        struct record *record =
            &fault_isolation->records[lead->pair_failure->pair.indexes[lead->role]];
        if (i == count)
            fault_isolation->searches = MOST_SEARCHES;
        if (record->finding == (i < count ? UNEXAMINED : UNDECIDED) &&
            !(is_explained(fault_isolation, lead->pair_failure) && record->passes[lead->role]))
            examine(fault_isolation, lead->pair_failure, lead->role);
    }
    free(leads);
}

static void report_pair(const struct fault_isolation *fault_isolation,
                        const struct pair_failure *pair_failure)
{
    struct error why;
    bool cleared[ENDS];
    for (int end = 0; end < ENDS; end++)
        cleared[end] = fault_isolation->records[pair_failure->pair.indexes[end]].finding == CLEARED;
    if (cleared[0] && cleared[1])
        error_set(&why, pair_failure->cause,
                  "each passes with a good partner, so the fault is on the path "
                  "between them, or comes and goes");
    else if (cleared[0] || cleared[1])
        error_set(&why, pair_failure->cause,
                  "%s passes with a good partner, and %s could not be tried with one",
                  endpoint_label(&pair_failure->pair.ends[cleared[1]]).text,
                  endpoint_label(&pair_failure->pair.ends[cleared[0]]).text);
    else
        error_set(&why, pair_failure->cause,
                  "the evidence cannot separate the two ends: neither could be "
                  "tried with a partner that is known to be good");
    error_append(&why, ". The failure: %s", pair_failure->message);
    error_advise(&why, "%s", pair_failure->advice);
    suspects_add_pair(fault_isolation->suspects, &pair_failure->pair, &why);
}

static void report_the_rest(const struct fault_isolation *fault_isolation, size_t rail)
{
    size_t rails = fault_isolation->suspects->rail_count;
    int64_t passes = 0, failures = 0, hosts = 0;
    for (size_t index = rail; index < fault_isolation->suspects->endpoint_count; index += rails) {
        passes += passes_of(&fault_isolation->records[index]);
        failures += fault_isolation->records[index].failures[SIDE_SERVER];
        hosts += failures_of(&fault_isolation->records[index]) > 0;
    }
    for (size_t i = 0; i < fault_isolation->pair_failure_count; i++) {
        const struct pair_failure *pair_failure = &fault_isolation->pair_failures[i];
        if (pair_failure->pair.indexes[0] % rails != rail ||
            is_explained(fault_isolation, pair_failure))
            continue;
        if (passes || hosts <= ENDS) {
            report_pair(fault_isolation, pair_failure);
            continue;
        }
        struct error why;
        error_set(
            &why, pair_failure->cause,
            "no pair on it passed a case, so suspect what they share: the switches, the hosts' "
            "set-up, or the scenario. One of %" PRId64 " failures in that case: %s",
            failures, pair_failure->message);
        error_advise(&why, "%s", pair_failure->advice);
        suspects_add_rail(fault_isolation->suspects, &pair_failure->pair, &why, failures);
        return;
    }
}

void fault_isolation_close(struct fault_isolation *fault_isolation)
{
    if (fault_isolation->pair_failure_count) {
        follow_leads(fault_isolation);
        for (size_t rail = 0; rail < fault_isolation->suspects->rail_count; rail++)
            report_the_rest(fault_isolation, rail);
    }
    for (size_t i = 0; i < fault_isolation->pair_failure_count; i++) {
        free(fault_isolation->pair_failures[i].message);
        free(fault_isolation->pair_failures[i].advice);
    }
    free(fault_isolation->pair_failures);
    free(fault_isolation->records);
}
