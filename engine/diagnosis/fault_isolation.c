#include "diagnosis/fault_isolation.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    /* For each endpoint. Later failures are only counted, so memory does not grow with the pairs.
     */
    FAILURES_KEPT = 4,
    /* The retests of one case; and how many of them may be searches for a good partner. */
    MOST_RETESTS = 256,
    MOST_SEARCHES = 8
};
#define NO_ENDPOINT SIZE_MAX

void fault_isolation_open(struct fault_isolation *isolation)
{
    isolation->histories =
        xcalloc(isolation->suspects->endpoint_count, sizeof(*isolation->histories));
}

void fault_isolation_note_pass(struct fault_isolation *isolation, const struct pair *pair)
{
    for (int end = 0; end < ENDS; end++)
        isolation->histories[pair->indexes[end]].passes[end]++;
}

void fault_isolation_note_failure(struct fault_isolation *isolation, const struct pair *pair,
                                  const struct error *failure, int64_t baseline)
{
    struct endpoint_history *server = &isolation->histories[pair->indexes[0]],
                            *client = &isolation->histories[pair->indexes[1]];
    server->failures[0]++;
    client->failures[1]++;
    if (server->kept >= FAILURES_KEPT && client->kept >= FAILURES_KEPT)
        return;
    server->kept++;
    client->kept++;
    *APPEND(isolation->kept, isolation->failure_count) = (struct pair_failure){
        *pair, failure->cause, xstrdup(failure->message), xstrdup(failure->advice), baseline};
}

static int64_t failures_of(const struct endpoint_history *history)
{
    return history->failures[0] + history->failures[1];
}

static int64_t passes_of(const struct endpoint_history *history)
{
    return history->passes[0] + history->passes[1];
}

static bool is_explained(const struct fault_isolation *isolation, const struct pair_failure *failed)
{
    return isolation->histories[failed->pair.indexes[0]].state == CONFIRMED ||
           isolation->histories[failed->pair.indexes[1]].state == CONFIRMED;
}

/* The endpoint `index` takes `role`, and its partner the other. */
static struct pair pair_up(const struct fault_isolation *isolation, size_t index, int role,
                           size_t partner)
{
    struct pair pair = {0};
    pair.indexes[role] = index;
    pair.indexes[!role] = partner;
    for (int end = 0; end < ENDS; end++)
        pair.ends[end] = isolation->suspects->endpoints[pair.indexes[end]];
    return pair;
}

static enum status retest(struct fault_isolation *isolation, const struct pair *pair,
                          const struct pair_failure *original)
{
    enum status status = isolation->retests++ < MOST_RETESTS
                             ? isolation->retest(isolation->context, pair, original)
                             : STATUS_ERROR;
    if (status == STATUS_PASS)
        fault_isolation_note_pass(isolation, pair);
    return status;
}

/* The endpoint with the fewest failures on the rail of `on_rail_of`, and not on the hosts of the
 * endpoints in `other_hosts`. It must have taken part in the case and, unless `role` is -1, have
 * passed in that role. `last_resort` is chosen only if no other qualifies. */
static size_t find_likeliest_good(const struct fault_isolation *isolation, size_t on_rail_of,
                                  int role, const size_t other_hosts[2], size_t last_resort)
{
    const struct suspects *suspects = isolation->suspects;
    size_t rails = suspects->rail_count, best = NO_ENDPOINT;
    int64_t fewest = INT64_MAX;
    for (size_t index = on_rail_of % rails; index < suspects->endpoint_count; index += rails) {
        const struct endpoint_history *history = &isolation->histories[index];
        int64_t failures = index == last_resort ? INT64_MAX - 1 : failures_of(history);
        if (index / rails != other_hosts[0] / rails && index / rails != other_hosts[1] / rails &&
            failures < fewest &&
            (role < 0 ? passes_of(history) + failures_of(history) : history->passes[role]) > 0 &&
            history->state != CONFIRMED && !suspects_has_endpoint(suspects, index) &&
            endpoint_is_alive(&suspects->endpoints[index])) {
            best = index;
            fewest = failures;
        }
    }
    return best;
}

/* The old partner will not do: a second failure with it would not tell the port from the path. If
 * no other endpoint has passed yet, two others are tested with each other to find one. */
static size_t find_good_partner(struct fault_isolation *isolation,
                                const struct pair_failure *failed, int role)
{
    size_t index = failed->pair.indexes[role], old = failed->pair.indexes[!role];
    size_t partner =
        find_likeliest_good(isolation, old, !role, (size_t[]){index, old}, NO_ENDPOINT);
    if (partner != NO_ENDPOINT || isolation->searches >= MOST_SEARCHES ||
        suspects_has_rail_for(isolation->suspects, index % isolation->suspects->rail_count,
                              failed->cause))
        return partner;
    partner = find_likeliest_good(isolation, old, -1, (size_t[]){index, old}, NO_ENDPOINT);
    size_t third = partner == NO_ENDPOINT
                       ? NO_ENDPOINT
                       : find_likeliest_good(isolation, index, -1, (size_t[]){index, partner}, old);
    if (third == NO_ENDPOINT)
        return NO_ENDPOINT;
    isolation->searches++;
    struct pair pair = pair_up(isolation, third, role, partner);
    return retest(isolation, &pair, failed) == STATUS_PASS ? partner : NO_ENDPOINT;
}

static void confirm(struct fault_isolation *isolation, const struct pair_failure *failed, int role,
                    size_t good_partner)
{
    struct endpoint_history *history = &isolation->histories[failed->pair.indexes[role]];
    int64_t failures = failures_of(history), pairs = failures + passes_of(history);
    struct error why;
    history->state = CONFIRMED;
    error_set(&why, failed->cause, "Failed with %s",
              endpoint_label(&failed->pair.ends[!role]).text);
    if (good_partner != NO_ENDPOINT)
        error_append(&why, " and again with %s, which passes with other ports",
                     endpoint_label(&isolation->suspects->endpoints[good_partner]).text);
    error_append(&why, ". In that case, %" PRId64 " of its %" PRId64 " pair%s failed", failures,
                 pairs, PLURAL(pairs));
    error_append(&why, ". One failure: %s", failed->message);
    error_advise(&why, "%s", failed->advice);
    suspects_add_endpoint(isolation->suspects, &failed->pair, role, &why, failures);
}

static void examine(struct fault_isolation *isolation, const struct pair_failure *failed, int role)
{
    size_t index = failed->pair.indexes[role];
    if (index == failed->pair.indexes[!role] ||
        suspects_has_endpoint_for(isolation->suspects, index, failed->cause)) {
        confirm(isolation, failed, role, NO_ENDPOINT);
        return;
    }
    size_t partner = find_good_partner(isolation, failed, role);
    enum status status = STATUS_ERROR;
    if (partner != NO_ENDPOINT) {
        struct pair pair = pair_up(isolation, index, role, partner);
        status = retest(isolation, &pair, failed);
    }
    if (status == STATUS_FAIL)
        confirm(isolation, failed, role, partner);
    else
        isolation->histories[index].state = status == STATUS_PASS ? CLEARED : UNDECIDED;
}

/* One end of one failed pair. `known` is 1 if it is a suspect for this cause already. */
struct candidate {
    const struct pair_failure *failed;
    int role;
    int64_t known, failures, passes;
};

/* Known suspects come first; then the endpoints that would explain the most failures. */
static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    const int64_t order[] = {b->known - a->known, b->failures - a->failures, a->passes - b->passes,
                             a->failed - b->failed, a->role - b->role};
    for (size_t i = 0; i < LENGTH(order); i++)
        if (order[i])
            return order[i] < 0 ? -1 : 1;
    return 0;
}

/* The partner of a confirmed endpoint may be faulty too, so it is examined unless it has passed in
 * that role. */
static void examine_candidates(struct fault_isolation *isolation)
{
    size_t count = ENDS * isolation->failure_count;
    struct candidate *candidates = xcalloc(count, sizeof(*candidates));
    for (size_t i = 0; i < count; i++) {
        const struct pair_failure *failed = &isolation->kept[i / ENDS];
        size_t index = failed->pair.indexes[i % ENDS];
        candidates[i] = (struct candidate){
            failed, (int)(i % ENDS),
            suspects_has_endpoint_for(isolation->suspects, index, failed->cause),
            failures_of(&isolation->histories[index]), passes_of(&isolation->histories[index])};
    }
    qsort(candidates, count, sizeof(*candidates), compare_candidates);
    /* A second pass takes up the undecided ones, since a good partner may have been found
     * meanwhile. */
    for (size_t i = 0; i < 2 * count; i++) {
        const struct candidate *candidate = &candidates[i % count];
        struct endpoint_history *history =
            &isolation->histories[candidate->failed->pair.indexes[candidate->role]];
        if (i == count)
            isolation->searches = MOST_SEARCHES;
        if (history->state == (i < count ? UNEXAMINED : UNDECIDED) &&
            !(is_explained(isolation, candidate->failed) && history->passes[candidate->role]))
            examine(isolation, candidate->failed, candidate->role);
    }
    free(candidates);
}

static void report_pair(const struct fault_isolation *isolation, const struct pair_failure *failed)
{
    struct error why;
    bool cleared[ENDS];
    for (int end = 0; end < ENDS; end++)
        cleared[end] = isolation->histories[failed->pair.indexes[end]].state == CLEARED;
    if (cleared[0] && cleared[1])
        error_set(&why, failed->cause,
                  "each passes with a good partner, so the fault is on the path "
                  "between them, or comes and goes");
    else if (cleared[0] || cleared[1])
        error_set(&why, failed->cause,
                  "%s passes with a good partner, and %s could not be retested with one",
                  endpoint_label(&failed->pair.ends[cleared[1]]).text,
                  endpoint_label(&failed->pair.ends[cleared[0]]).text);
    else
        error_set(&why, failed->cause,
                  "either port may be at fault: neither could be retested with a partner that is "
                  "known to be good");
    error_append(&why, ". The failure: %s", failed->message);
    error_advise(&why, "%s", failed->advice);
    suspects_add_pair(isolation->suspects, &failed->pair, &why);
}

static void report_unexplained(const struct fault_isolation *isolation, size_t rail)
{
    size_t rails = isolation->suspects->rail_count;
    int64_t passes = 0, failures = 0, hosts = 0;
    for (size_t index = rail; index < isolation->suspects->endpoint_count; index += rails) {
        passes += passes_of(&isolation->histories[index]);
        failures += isolation->histories[index].failures[SIDE_SERVER];
        hosts += failures_of(&isolation->histories[index]) > 0;
    }
    for (size_t i = 0; i < isolation->failure_count; i++) {
        const struct pair_failure *failed = &isolation->kept[i];
        if (failed->pair.indexes[0] % rails != rail || is_explained(isolation, failed))
            continue;
        if (passes || hosts <= ENDS) {
            report_pair(isolation, failed);
            continue;
        }
        struct error why;
        error_set(&why, failed->cause,
                  "no pair on this rail passed one of the cases, so suspect what they share: the "
                  "switches, the hosts' "
                  "set-up, or the scenario. One of %" PRId64 " failures in that case: %s",
                  failures, failed->message);
        error_advise(&why, "%s", failed->advice);
        suspects_add_rail(isolation->suspects, &failed->pair, &why, failures);
        return;
    }
}

void fault_isolation_close(struct fault_isolation *isolation)
{
    if (isolation->failure_count) {
        examine_candidates(isolation);
        for (size_t rail = 0; rail < isolation->suspects->rail_count; rail++)
            report_unexplained(isolation, rail);
    }
    for (size_t i = 0; i < isolation->failure_count; i++) {
        free(isolation->kept[i].message);
        free(isolation->kept[i].advice);
    }
    free(isolation->kept);
    free(isolation->histories);
}
