#include "cli/plan_input.h"

#include "cli/scenario_path.h"
#include "plan/scenario.h"

bool input_errors_report(struct input_errors *errors, const char *source)
{
    bool clean = errors->count == 0;
    input_errors_print(errors, source, stderr);
    input_errors_clear(errors);
    return clean;
}

static bool read_scenario(struct plan *plan, const char *name)
{
    struct input_errors errors = {0};
    struct error error;
    char *path = scenario_path_find(name, &error);
    if (!path) {
        print_error("%s", error.message);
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
            print_error("--set %s: none of these tests has it", param_row(id)->name);
        ok &= applies;
    }
    return ok;
}

bool plan_input_check_pairs(const struct plan *plan, const struct host_list *names,
                            struct error *error)
{
    for (size_t i = 0; i < plan->count; i++) {
        const cJSON *pair, *end;
        cJSON_ArrayForEach (pair, (i > 0 && plan->cases[i].pairs == plan->cases[i - 1].pairs
                                       ? NULL
                                       : plan->cases[i].pairs)) {
            cJSON_ArrayForEach (end, pair) {
                if (!host_list_locate(names, json_as_text(end), &(size_t){0}, &(const char *){NULL},
                                      error)) {
                    error_prepend(error, "%s: a pair's %s ", plan->cases[i].id_prefix, end->string);
                    return false;
                }
            }
        }
    }
    return true;
}

static bool finish_plan(struct plan *plan, bool ok)
{
    ok = ok && check_overrides_apply(plan);
    plan_number_repeats(plan);
    const cJSON *note;
    cJSON_ArrayForEach (note, (ok ? plan->notes : NULL))
        print_error("note: %s", json_as_text(note));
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
        print_error(
            "name a scenario, such as 'smoke', or give one test's command line after '--'%s",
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
