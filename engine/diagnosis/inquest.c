#include "diagnosis/inquest.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    /* Of each seat. The counts go on, so memory does not grow with the pairs. */
    MISHAPS_KEPT = 4,
    /* In one case: runs alone, and of those, runs to find any good pair at all. */
    MOST_CHECKS = 256,
    MOST_SEARCHES = 8
};
#define NOBODY SIZE_MAX

void inquest_open(struct inquest *inquest)
{
    inquest->records = xcalloc(inquest->suspects->seat_count, sizeof(*inquest->records));
}

void inquest_note_pass(struct inquest *inquest, const struct pair *pair)
{
    for (int end = 0; end < ENDS; end++)
        inquest->records[pair->seats[end]].passes[end]++;
}

void inquest_note_failure(struct inquest *inquest, const struct pair *pair,
                          const struct error *failure, int64_t baseline)
{
    struct record *server = &inquest->records[pair->seats[0]],
                  *client = &inquest->records[pair->seats[1]];
    server->failures[0]++;
    client->failures[1]++;
    if (server->mishaps >= MISHAPS_KEPT && client->mishaps >= MISHAPS_KEPT)
        return;
    server->mishaps++;
    client->mishaps++;
    *APPEND(inquest->mishaps, inquest->mishap_count) = (struct mishap){
        *pair, failure->cause, xstrdup(failure->message), xstrdup(failure->advice), baseline};
}

static int64_t failures_of(const struct record *record)
{
    return record->failures[0] + record->failures[1];
}

static int64_t passes_of(const struct record *record)
{
    return record->passes[0] + record->passes[1];
}

static bool is_explained(const struct inquest *inquest, const struct mishap *mishap)
{
    return inquest->records[mishap->pair.seats[0]].finding == GUILTY ||
           inquest->records[mishap->pair.seats[1]].finding == GUILTY;
}

/* `seat` takes that role. */
static struct pair pair_up(const struct inquest *inquest, size_t seat, int role, size_t partner)
{
    struct pair pair = {0};
    pair.seats[role] = seat;
    pair.seats[!role] = partner;
    for (int end = 0; end < ENDS; end++)
        pair.ends[end] = inquest->suspects->seats[pair.seats[end]];
    return pair;
}

static enum status check(struct inquest *inquest, const struct pair *pair,
                         const struct mishap *like)
{
    enum status status = inquest->checks++ < MOST_CHECKS
                             ? inquest->check(inquest->context, pair, like)
                             : STATUS_ERROR;
    if (status == STATUS_PASS)
        inquest_note_pass(inquest, pair);
    return status;
}

/* The seat that is likeliest to be good, on the rail of `like` and on neither of these hosts. It
 * took part in the case; and unless `role` is -1, it has passed in that. `shunned` is the last
 * resort. */
static size_t find_likeliest(const struct inquest *inquest, size_t like, int role,
                             const size_t apart[2], size_t shunned)
{
    const struct suspects *suspects = inquest->suspects;
    size_t rails = suspects->rail_count, best = NOBODY;
    int64_t fewest = INT64_MAX;
    for (size_t seat = like % rails; seat < suspects->seat_count; seat += rails) {
        const struct record *record = &inquest->records[seat];
        int64_t doubt = seat == shunned ? INT64_MAX - 1 : failures_of(record);
        if (seat / rails != apart[0] / rails && seat / rails != apart[1] / rails &&
            doubt < fewest &&
            (role < 0 ? passes_of(record) + failures_of(record) : record->passes[role]) > 0 &&
            record->finding != GUILTY && !suspects_causes_at(suspects, seat) &&
            endpoint_is_alive(&suspects->seats[seat])) {
            best = seat;
            fewest = doubt;
        }
    }
    return best;
}

/* Never the partner that it failed with: failing again would not tell the port from the path. Where
 * nobody else has passed, two others are tried with each other. */
static size_t find_good_partner(struct inquest *inquest, const struct mishap *mishap, int role)
{
    size_t seat = mishap->pair.seats[role], old = mishap->pair.seats[!role];
    size_t partner = find_likeliest(inquest, old, !role, (size_t[]){seat, old}, NOBODY);
    if (partner != NOBODY || inquest->searches >= MOST_SEARCHES ||
        (suspects_causes_on_rail(inquest->suspects, seat % inquest->suspects->rail_count) &
         BIT(mishap->cause)))
        return partner;
    partner = find_likeliest(inquest, old, -1, (size_t[]){seat, old}, NOBODY);
    size_t third = partner == NOBODY
                       ? NOBODY
                       : find_likeliest(inquest, seat, -1, (size_t[]){seat, partner}, old);
    if (third == NOBODY)
        return NOBODY;
    inquest->searches++;
    struct pair pair = pair_up(inquest, third, role, partner);
    return check(inquest, &pair, mishap) == STATUS_PASS ? partner : NOBODY;
}

static void convict(struct inquest *inquest, const struct mishap *mishap, int role, size_t witness)
{
    struct record *record = &inquest->records[mishap->pair.seats[role]];
    int64_t failures = failures_of(record);
    struct error why;
    record->finding = GUILTY;
    error_set(&why, mishap->cause, "it failed in %" PRId64 " of its %" PRId64 " pair%s of a case",
              failures, failures + passes_of(record), PLURAL(failures + passes_of(record)));
    if (witness != NOBODY)
        error_append(&why, ", and again with %s, which passes with others",
                     endpoint_label(&inquest->suspects->seats[witness]).text);
    error_append(&why, ". One failure: %s", mishap->message);
    error_advise(&why, "%s", mishap->advice);
    suspects_add_endpoint(inquest->suspects, &mishap->pair, role, &why, failures);
}

static void examine(struct inquest *inquest, const struct mishap *mishap, int role)
{
    size_t seat = mishap->pair.seats[role];
    if (seat == mishap->pair.seats[!role] ||
        (suspects_causes_at(inquest->suspects, seat) & BIT(mishap->cause))) {
        convict(inquest, mishap, role, NOBODY);
        return;
    }
    size_t partner = find_good_partner(inquest, mishap, role);
    enum status status = STATUS_ERROR;
    if (partner != NOBODY) {
        struct pair pair = pair_up(inquest, seat, role, partner);
        status = check(inquest, &pair, mishap);
    }
    if (status == STATUS_FAIL)
        convict(inquest, mishap, role, partner);
    else
        inquest->records[seat].finding = status == STATUS_PASS ? CLEARED : UNDECIDED;
}

/* One end of one mishap. */
struct lead {
    const struct mishap *mishap;
    int role;
    int64_t known, failures, passes;
};

/* Those that are known already come first; then those that would explain the most. */
static int compare_leads(const void *left, const void *right)
{
    const struct lead *a = left, *b = right;
    const int64_t order[] = {b->known - a->known, b->failures - a->failures, a->passes - b->passes,
                             a->mishap - b->mishap, a->role - b->role};
    for (size_t i = 0; i < LENGTH(order); i++)
        if (order[i])
            return order[i] < 0 ? -1 : 1;
    return 0;
}

/* The partner of a guilty one is examined too, unless it has passed: it could be a second. */
static void follow_leads(struct inquest *inquest)
{
    size_t count = ENDS * inquest->mishap_count;
    struct lead *leads = xcalloc(count, sizeof(*leads));
    for (size_t i = 0; i < count; i++) {
        const struct mishap *mishap = &inquest->mishaps[i / ENDS];
        size_t seat = mishap->pair.seats[i % ENDS];
        leads[i] =
            (struct lead){mishap, (int)(i % ENDS),
                          (suspects_causes_at(inquest->suspects, seat) & BIT(mishap->cause)) != 0,
                          failures_of(&inquest->records[seat]), passes_of(&inquest->records[seat])};
    }
    qsort(leads, count, sizeof(*leads), compare_leads);
    /* Twice, since a good partner may turn up after somebody needed one. */
    for (size_t i = 0; i < 2 * count; i++) {
        const struct lead *lead = &leads[i % count];
        struct record *record = &inquest->records[lead->mishap->pair.seats[lead->role]];
        if (i == count)
            inquest->searches = MOST_SEARCHES;
        if (record->finding == (i < count ? UNEXAMINED : UNDECIDED) &&
            !(is_explained(inquest, lead->mishap) && record->passes[lead->role]))
            examine(inquest, lead->mishap, lead->role);
    }
    free(leads);
}

static void report_pair(const struct inquest *inquest, const struct mishap *mishap)
{
    struct error why;
    bool cleared[ENDS];
    for (int end = 0; end < ENDS; end++)
        cleared[end] = inquest->records[mishap->pair.seats[end]].finding == CLEARED;
    if (cleared[0] && cleared[1])
        error_set(&why, mishap->cause,
                  "each passes with a good partner, so the fault is on the path "
                  "between them, or comes and goes");
    else if (cleared[0] || cleared[1])
        error_set(&why, mishap->cause,
                  "%s passes with a good partner, and %s could not be tried with one",
                  endpoint_label(&mishap->pair.ends[cleared[1]]).text,
                  endpoint_label(&mishap->pair.ends[cleared[0]]).text);
    else
        error_set(&why, mishap->cause,
                  "the evidence cannot separate the two ends: neither could be "
                  "tried with a partner that is known to be good");
    error_append(&why, ". The failure: %s", mishap->message);
    error_advise(&why, "%s", mishap->advice);
    suspects_add_pair(inquest->suspects, &mishap->pair, &why);
}

static void report_the_rest(const struct inquest *inquest, size_t rail)
{
    size_t rails = inquest->suspects->rail_count;
    int64_t passes = 0, failures = 0, hosts = 0;
    for (size_t seat = rail; seat < inquest->suspects->seat_count; seat += rails) {
        passes += passes_of(&inquest->records[seat]);
        failures += inquest->records[seat].failures[SIDE_SERVER];
        hosts += failures_of(&inquest->records[seat]) > 0;
    }
    for (size_t i = 0; i < inquest->mishap_count; i++) {
        const struct mishap *mishap = &inquest->mishaps[i];
        if (mishap->pair.seats[0] % rails != rail || is_explained(inquest, mishap))
            continue;
        if (passes || hosts <= ENDS) {
            report_pair(inquest, mishap);
            continue;
        }
        struct error why;
        error_set(
            &why, mishap->cause,
            "no pair on it passed a case, so suspect what they share: the switches, the hosts' "
            "set-up, or the scenario. One of %" PRId64 " failures in that case: %s",
            failures, mishap->message);
        error_advise(&why, "%s", mishap->advice);
        suspects_add_rail(inquest->suspects, &mishap->pair, &why, failures);
        return;
    }
}

void inquest_close(struct inquest *inquest)
{
    if (inquest->mishap_count) {
        follow_leads(inquest);
        for (size_t rail = 0; rail < inquest->suspects->rail_count; rail++)
            report_the_rest(inquest, rail);
    }
    for (size_t i = 0; i < inquest->mishap_count; i++) {
        free(inquest->mishaps[i].message);
        free(inquest->mishaps[i].advice);
    }
    free(inquest->mishaps);
    free(inquest->records);
}
