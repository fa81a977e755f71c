#include "plan/plan.h"

#include <string.h>

void plan_init(struct plan *plan)
{
    *plan = (struct plan){
        .notes = cJSON_CreateArray(),
        .unmet_defaults = cJSON_CreateArray(),
        .names = cJSON_CreateArray(),
    };
}

static const char *keep_name(struct plan *plan, const char *name)
{
    return json_as_text(json_push(plan->names, cJSON_CreateString(name)));
}

static char *make_stem(const struct test_case *test_case)
{
    char *stem;
    size_t size;
    FILE *out = must(open_memstream(&stem, &size));
    fprintf(out, "%s/%s", test_case->scenario, test_case->name);
    bool any = false;
    for (enum param_id id = 0; id < PARAMS; id++) {
        if (!(test_case->params.given & BIT(id)) || param_row(id)->role != ROLE_TRAFFIC)
            continue;
        fprintf(out, "%c%s=%s", any ? ',' : '[', param_row(id)->name,
                param_spell(id, test_case->params.value[id]).text);
        any = true;
    }
    fputs(any ? "]" : "", out);
    fclose(out);
    /* The stream's buffer is far larger than its text. */
    char *fitted = xstrdup(stem);
    free(stem);
    return fitted;
}

/* The last parameter in the id changes fastest. */
static void choose(struct params *params, const struct axis *const *axes, size_t combination)
{
    for (int id = PARAMS - 1; id >= 0; id--) {
        if (!axes[id] || axes[id]->count == 0)
            continue;
        params->value[id] = axes[id]->values[combination % axes[id]->count];
        params->given |= BIT(id);
        combination /= axes[id]->count;
    }
}

void plan_add(struct plan *plan, const char *scenario, const char *name, const struct settings *own,
              const struct settings *defaults, struct place place, struct problems *problems)
{
    struct test_case model = {.test = own->test};
    const struct axis *axes[PARAMS];
    double combinations = 1;
    for (enum param_id id = 0; id < PARAMS; id++) {
        axes[id] = settings_axis(own, defaults, id, problems);
        if (axes[id] && axes[id]->count)
            combinations *= (double)axes[id]->count;
    }
    test_defaults(own->test, &model.params);
    choose(&model.params, axes, 0);
    int64_t repeat = model.params.value[PARAM_REPEAT];

    double total = (double)plan->count + combinations * (double)repeat;
    if (total > MOST_CASES && !plan->full)
        problems_add(problems, place,
                     "this makes %.0f cases, past the limit of 100,000 cases before pairing",
                     total);
    plan->full |= total > MOST_CASES;
    if (plan->full)
        return;

    model.scenario = keep_name(plan, scenario);
    model.name = name ? keep_name(plan, name) : own->test->name;
    for (size_t combination = 0; combination < (size_t)combinations; combination++) {
        choose(&model.params, axes, combination);
        for (int64_t i = 0; i < repeat; i++) {
            model.stem = make_stem(&model);
            *APPEND(plan->cases, plan->count) = model;
        }
    }
}

static int compare_ids(const struct test_case *a, const struct test_case *b, bool one_host)
{
    int order = strcmp(a->stem, b->stem);
    if (order || one_host)
        return order;
    return (a->params.value[PARAM_PAIRS] == PAIRS_LOOPBACK) -
           (b->params.value[PARAM_PAIRS] == PAIRS_LOOPBACK);
}

static int compare_cases(const void *left, const void *right, void *one_host)
{
    const struct test_case *a = *(struct test_case *const *)left,
                           *b = *(struct test_case *const *)right;
    int order = compare_ids(a, b, *(bool *)one_host);
    return order ? order : (a > b) - (a < b);
}

void plan_number(struct plan *plan, bool one_host)
{
    struct test_case **sorted = xcalloc(plan->count, sizeof(struct test_case *));
    for (size_t i = 0; i < plan->count; i++)
        sorted[i] = &plan->cases[i];
    qsort_r(sorted, plan->count, sizeof(struct test_case *), compare_cases, &one_host);
    for (size_t i = 0; i < plan->count; i++)
        sorted[i]->ordinal = i > 0 && compare_ids(sorted[i - 1], sorted[i], one_host) == 0
                                 ? sorted[i - 1]->ordinal + 1
                                 : 1;
    free(sorted);
}

char *case_id(const struct test_case *test_case, const struct endpoint *ends)
{
    char repeat[16] = "";
    if (test_case->ordinal > 1)
        snprintf(repeat, sizeof(repeat), "#%d", test_case->ordinal);
    if (!ends)
        return xasprintf("%s%s", test_case->stem, repeat);
    return xasprintf("%s/%s+%s%s", test_case->stem, endpoint_label(&ends[SIDE_SERVER]).text,
                     endpoint_label(&ends[SIDE_CLIENT]).text, repeat);
}

void plan_clear(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        free(plan->cases[i].stem);
    free(plan->cases);
    cJSON_Delete(plan->notes);
    cJSON_Delete(plan->unmet_defaults);
    cJSON_Delete(plan->names);
    *plan = (struct plan){0};
}
