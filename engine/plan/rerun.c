#include "plan/rerun.h"

#include <string.h>

#include "model/id.h"
#include "model/run_summary.h"
#include "plan/case_pairing.h"

struct rerun {
    struct test_case **sorted; /* by id prefix, then by repeat number */
    struct pair_list **pairs;  /* the pairs to rerun, for each case of the plan; or NULL */
    struct plan *plan;
    struct error *error;
    bool had_baseline;
};

static int compare_id_prefixes(const void *left, const void *right)
{
    const struct test_case *a = *(struct test_case *const *)left,
                           *b = *(struct test_case *const *)right;
    int order = strcmp(a->id_prefix, b->id_prefix);
    return order ? order
                 : (a->repeat_number > b->repeat_number) - (a->repeat_number < b->repeat_number);
}

static struct test_case **find_case(const struct rerun *rerun, char *id_prefix)
{
    return bsearch(
        &(struct test_case *){&(struct test_case){.id_prefix = id_prefix, .repeat_number = 1}},
        rerun->sorted, rerun->plan->count, sizeof(struct test_case *), compare_id_prefixes);
}

static void take_result(const struct journal_record *record, const struct run_summary *so_far,
                        void *context)
{
    (void)so_far;
    struct rerun *rerun = context;
    const struct stored_result *result = record->result;
    if (!result)
        return;
    bool again = result->status == STATUS_FAIL || result->status == STATUS_ERROR;
    rerun->had_baseline |= result->passed_in_baseline;
    char *id_prefix = xstrdup(result->id), *repeat = id_prefix + id_prefix_length(id_prefix);
    strsep(&repeat, "/");
    const char *server = strsep(&repeat, "+"), *client = strsep(&repeat, "#");
    int64_t repeat_number = repeat ? strtoll(repeat, NULL, 10) : 1;
    struct test_case **first = find_case(rerun, id_prefix);
    if (first && client && repeat_number > 0) {
        struct test_case *test_case = first[(repeat_number - 1) % (*first)->repeat_count];
        struct pair_list **pairs = &rerun->pairs[test_case - rerun->plan->cases];
        if (result->has_median)
            test_case->earlier_median = result->median.value;
        if (again && !*pairs)
            *pairs = plan_new_pair_list(rerun->plan);
        if (again)
            pair_list_add(*pairs, server, client);
    } else if (again) {
        error_set(rerun->error, CAUSE_UNKNOWN,
                  "--rerun: %.500s belongs to no case of this plan; give the same scenarios and "
                  "--set as in that run",
                  result->id);
    }
    free(id_prefix);
}

static void keep_failed_cases(struct plan *plan, struct pair_list *const *pairs)
{
    size_t kept = 0;
    for (size_t i = 0; i < plan->count; i++) {
        if (!case_pattern(&plan->cases[i])->is_load)
            plan->cases[i].pairs = pairs[i];
        if (pairs[i])
            plan->cases[kept++] = plan->cases[i];
        else
            free(plan->cases[i].id_prefix);
    }
    plan->count = kept;
}

bool rerun_narrow(struct plan *plan, const char *folder, bool *had_baseline, struct error *error)
{
    struct error stray = {0};
    struct rerun rerun = {xcalloc(plan->count, sizeof(struct test_case *)),
                          xcalloc(plan->count, sizeof(struct pair_list *)), plan, .error = &stray};
    for (size_t i = 0; i < plan->count; i++)
        rerun.sorted[i] = &plan->cases[i];
    qsort(rerun.sorted, plan->count, sizeof(struct test_case *), compare_id_prefixes);

    struct run_summary summary;
    bool ok = run_summary_read(&summary, folder, take_result, &rerun, error) &&
              (!stray.cause || FAIL(error, "%s", stray.message));
    if (ok && run_summary_why_incomplete(&summary))
        log_error("note: the run in %s is incomplete, and --rerun leaves out what it never ran",
                  folder);
    *had_baseline = rerun.had_baseline;
    keep_failed_cases(plan, rerun.pairs);
    run_summary_clear(&summary);
    free(rerun.pairs);
    free(rerun.sorted);
    return ok && (plan->count > 0 ||
                  FAIL(error, "--rerun: the run in %s has no failure and no error", folder));
}
