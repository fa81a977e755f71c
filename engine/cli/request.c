#include "cli/request.h"

#include "cli/shipped.h"
#include "plan/scenario.h"

bool request_tell(struct problems *problems, const char *source)
{
    bool clean = problems->count == 0;
    problems_print(problems, source, stderr);
    problems_clear(problems);
    return clean;
}

static bool read_scenario(struct plan *plan, const char *name)
{
    struct problems problems = {0};
    struct error error;
    char *path = shipped_or_own(name, &error);
    if (!path) {
        print_error("%s", error.message);
        return false;
    }
    scenario_read_file(plan, path, &problems);
    bool ok = request_tell(&problems, path);
    free(path);
    return ok;
}

static bool read_overrides(struct plan *plan, const struct option_list *overrides)
{
    bool ok = true;
    for (size_t i = 0; i < overrides->count; i++) {
        struct problems problems = {0};
        char *source = xasprintf("fabcheck: --set %s", overrides->words[i]);
        scenario_read_override(plan, overrides->words[i], &problems);
        ok &= request_tell(&problems, source);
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

bool request_check_pairs(const struct plan *plan, const struct host_list *names,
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
                    error_prepend(error, "%s: a pair's %s ", plan->cases[i].stem, end->string);
                    return false;
                }
            }
        }
    }
    return true;
}

static bool conclude(struct plan *plan, bool ok)
{
    ok = ok && check_overrides_apply(plan);
    plan_number(plan);
    const cJSON *note;
    cJSON_ArrayForEach (note, (ok ? plan->notes : NULL))
        print_error("note: %s", json_as_text(note));
    return ok;
}

bool request_read_as_args(struct plan *plan, struct as_args *part, char *const *words,
                          const struct option_list *overrides)
{
    struct problems problems = {0};
    if (!read_overrides(plan, overrides))
        return false;
    as_args_read(part, plan, words, &problems);
    return conclude(plan, request_tell(&problems, "fabcheck"));
}

bool request_read(struct plan *plan, const struct arguments *arguments,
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
        struct problems problems = {0};
        scenario_read_command(plan, arguments->rest, &problems);
        ok = request_tell(&problems, "fabcheck");
    }
    return conclude(plan, ok);
}
