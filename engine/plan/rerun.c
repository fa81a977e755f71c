#include "plan/rerun.h"

#include <string.h>

#include "model/id.h"
#include "model/journal.h"
#include "model/speed.h"
#include "plan/pair_list.h"

struct narrowing {
    struct test_case **sorted; /* by stem, then by ordinal */
    cJSON **pairs;             /* by the case's place in the plan */
    struct plan *plan;
    struct error *error;
    bool had_baseline;
};

static int compare_stems(const void *left, const void *right)
{
    const struct test_case *a = *(struct test_case *const *)left,
                           *b = *(struct test_case *const *)right;
    int order = strcmp(a->stem, b->stem);
    return order ? order : (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

static struct test_case **find_case(const struct narrowing *narrowing, char *stem)
{
    return bsearch(&(struct test_case *){&(struct test_case){.stem = stem, .ordinal = 1}},
                   narrowing->sorted, narrowing->plan->count, sizeof(struct test_case *),
                   compare_stems);
}

static void take_result(const cJSON *result, void *context)
{
    struct narrowing *narrowing = context;
    bool again = !json_is(result, "status", status_name(STATUS_PASS)) &&
                 !json_is(result, "status", status_name(STATUS_SKIP));
    narrowing->had_baseline |= json_get(result, "baseline") != NULL;
    char *stem = xstrdup(json_text(result, "id")), *repeat = stem + id_stem_length(stem);
    strsep(&repeat, "/");
    const char *server = strsep(&repeat, "+"), *client = strsep(&repeat, "#");
    int64_t ordinal = repeat ? strtoll(repeat, NULL, 10) : 1;
    struct test_case **first = find_case(narrowing, stem);
    if (first && client && ordinal > 0) {
        struct test_case *test_case = first[(ordinal - 1) % (*first)->twins];
        cJSON **pairs = &narrowing->pairs[test_case - narrowing->plan->cases];
        if (json_get(result, "peers"))
            test_case->earlier_median = speed_from_json(json_get(result, "peers")).value;
        if (again && !*pairs)
            *pairs = json_push(narrowing->plan->names, cJSON_CreateArray());
        if (again)
            pair_list_add(*pairs, server, client);
    } else if (again) {
        error_set(narrowing->error, CAUSE_UNKNOWN,
                  "--rerun: %.500s is of no case here; give the scenarios and --set of that run",
                  json_text(result, "id"));
    }
    free(stem);
}

static void keep_those_with_pairs(struct plan *plan, cJSON *const *pairs)
{
    size_t kept = 0;
    for (size_t i = 0; i < plan->count; i++) {
        if (!case_is_a_load(&plan->cases[i]))
            plan->cases[i].pairs = pairs[i];
        if (pairs[i])
            plan->cases[kept++] = plan->cases[i];
        else
            free(plan->cases[i].stem);
    }
    plan->count = kept;
}

bool rerun_narrow(struct plan *plan, const char *folder, bool *had_baseline, struct error *error)
{
    struct error stray = {0};
    struct narrowing narrowing = {xcalloc(plan->count, sizeof(struct test_case *)),
                                  xcalloc(plan->count, sizeof(cJSON *)), plan, .error = &stray};
    for (size_t i = 0; i < plan->count; i++)
        narrowing.sorted[i] = &plan->cases[i];
    qsort(narrowing.sorted, plan->count, sizeof(struct test_case *), compare_stems);

    struct run_summary summary;
    bool ok = run_summary_read(&summary, folder, error) &&
              run_summary_replay(&summary, "result", take_result, &narrowing, error) &&
              (!stray.cause || FAIL(error, "%s", stray.message));
    if (ok && run_summary_why_incomplete(&summary))
        print_error("note: the run in %s is incomplete, and --rerun leaves out what it never ran",
                    folder);
    *had_baseline = narrowing.had_baseline;
    keep_those_with_pairs(plan, narrowing.pairs);
    run_summary_clear(&summary);
    free(narrowing.pairs);
    free(narrowing.sorted);
    return ok && (plan->count > 0 ||
                  FAIL(error, "--rerun: the run in %s has no failure and no error", folder));
}
