#include "cli/plan_input.h"

#include "cli/scenario_path.h"
#include "plan/scenario.h"

static bool read_scenario(struct plan *plan, const char *name)
{
    struct input_errors errors = {0};
    struct error error;
    char *path = scenario_path_find(name, &error);
    if (!path) {
        log_error("%s", error.message);
        return false;
    }
    scenario_read_file(plan, path, &errors);
    bool ok = input_errors_report(&errors, path);
    free(path);
    return ok;
}

static bool read_overrides(struct plan *plan, const struct option_list *overrides)
{
    bool ok = true;
    for (size_t i = 0; i < overrides->count; i++) {
        struct input_errors errors = {0};
        char *source = xasprintf("fabcheck: --set %s", overrides->words[i]);
        scenario_read_override(plan, overrides->words[i], &errors);
        ok &= input_errors_report(&errors, source);
        free(source);
    }
    return ok;
}

static bool check_overrides_apply(const struct plan *plan)
{
    bool ok = true;
    for (enum param_id id = 0; id < PARAMS; id++) {
        bool applies = !plan->overrides.axes[id].set;
        for (size_t i = 0; !applies && i < plan->count; i++)
            applies = test_param(plan->cases[i].test, id);
        if (!applies)
            log_error("--set %s: none of these tests has that parameter", param_row(id)->name);
        ok &= applies;
    }
    return ok;
}

static bool check_listed_hosts(const struct test_case *test_case, const struct host_list *names,
                               struct error *error)
{
    for (size_t i = 0; i < test_case->pairs->count; i++) {
        for (int end = 0; end < ENDS; end++) {
            if (!host_list_locate(names, test_case->pairs->pairs[i].ends[end], &(size_t){0},
                                  &(const char *){NULL}, error)) {
                error_prepend(error, "%s: a pair's %s ", test_case->id_prefix, side_name(end));
                return false;
            }
        }
    }
    return true;
}

bool plan_input_check_pairs(const struct plan *plan, const struct host_list *names,
                            struct error *error)
{
    /* The cases of one scenario entry follow each other and share a list, which is checked once. */
    const struct pair_list *previous = NULL;
    for (size_t i = 0; i < plan->count; i++) {
        const struct test_case *test_case = &plan->cases[i];
        if (test_case->pairs && test_case->pairs != previous &&
            !check_listed_hosts(test_case, names, error))
            return false;
        previous = test_case->pairs;
    }
    return true;
}

static bool finish_plan(struct plan *plan, bool ok)
{
    ok = ok && check_overrides_apply(plan);
    plan_number_repeats(plan);
    for (size_t i = 0; ok && i < plan->notes.count; i++)
        log_error("note: %s", plan->notes.items[i]);
    return ok;
}

bool plan_input_read_as_args(struct plan *plan, struct as_args *args, char *const *words,
                             const struct option_list *overrides)
{
    struct input_errors errors = {0};
    if (!read_overrides(plan, overrides))
        return false;
    as_args_read(args, plan, words, &errors);
    return finish_plan(plan, input_errors_report(&errors, "fabcheck"));
}

bool plan_input_read(struct plan *plan, const struct arguments *arguments,
                     const struct option_list *overrides)
{
    bool has_command = arguments->rest && *arguments->rest, ok = true;
    if (has_command == (arguments->count > 0)) {
        log_error("name a scenario, such as 'smoke', or give one test's command line after '--'%s",
                  has_command ? ", not both" : "");
        return false;
    }
    if (!read_overrides(plan, overrides))
        return false;
    for (size_t i = 0; i < arguments->count; i++)
        ok &= read_scenario(plan, arguments->words[i]);
    if (has_command) {
        struct input_errors errors = {0};
        scenario_read_command(plan, arguments->rest, &errors);
        ok = input_errors_report(&errors, "fabcheck");
    }
    return finish_plan(plan, ok);
}
