#include "plan/plan.h"

#include <inttypes.h>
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
    FILE *out = or_abort(open_memstream(&stem, &size));
    fprintf(out, "%s/%s", test_case->scenario, test_case->name);
    bool any = false;
    for (enum param_id id = 0; id < PARAMS; id++) {
        if (!test_case->params.given[id] || param_row(id)->role != ROLE_TRAFFIC)
            continue;
        fprintf(out, "%c%s=%s", any ? ',' : '[', param_row(id)->name,
                params_spell(&test_case->params, id).text);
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
        params->given[id] = true;
        if (param_row(id)->type == TYPE_GROUP)
            params->group = axes[id]->group;
        combination /= axes[id]->count;
    }
    if (params->value[PARAM_DURATION] != UNSET)
        params->value[PARAM_COUNT] = UNSET;
}

struct entry {
    struct test_case model;
    const struct axis *axes[PARAMS];
    bool sound; /* each value is good by itself */
    struct place place;
    struct problems *problems;
};

static void add_combinations(struct plan *plan, struct entry *entry)
{
    struct test_case *model = &entry->model;
    double combinations = 1;
    for (enum param_id id = 0; id < PARAMS; id++)
        if (entry->axes[id] && entry->axes[id]->count)
            combinations *= (double)entry->axes[id]->count;
    choose(&model->params, entry->axes, 0);
    int64_t repeat = model->params.value[PARAM_REPEAT];

    double total = (double)plan->count + combinations * (double)repeat;
    if (total > MOST_CASES && !plan->full)
        problems_add(entry->problems, entry->place,
                     "this makes %.0f cases, past the limit of 100,000 cases before pairing",
                     total);
    plan->full |= total > MOST_CASES;
    for (size_t combination = 0; !plan->full && combination < (size_t)combinations; combination++) {
        struct error error;
        choose(&model->params, entry->axes, combination);
        /* A sweep of datagrams stops at the largest that there can be. */
        if (model->swept && model->params.value[PARAM_TRANSPORT] == TRANSPORT_UD &&
            model->params.value[PARAM_SIZE] > test_largest_datagram(&model->params))
            continue;
        if (entry->sound && !test_check(model->test, &model->params, &error))
            problems_add(entry->problems, entry->place, "%s: %s", model->test->name, error.message);
        for (int64_t i = 0; i < repeat; i++) {
            model->stem = make_stem(model);
            *APPEND(plan->cases, plan->count) = *model;
        }
    }
}

/* Each point is as if it had been typed. */
static void add_sweep(struct plan *plan, struct entry *entry, bool every_size)
{
    struct params point;
    struct axis fixed[PARAMS];
    params_clear(&point);
    entry->model.swept = true;
    for (size_t i = 0; entry->model.test->sweep(i, every_size, &point); i++) {
        for (enum param_id id = 0; id < PARAMS; id++) {
            fixed[id] = (struct axis){.values = &point.value[id], .count = 1};
            if (point.value[id] != UNSET && !plan->overrides.axes[id].count)
                entry->axes[id] = &fixed[id];
        }
        add_combinations(plan, entry);
    }
    memset(entry->axes, 0, sizeof(entry->axes));
}

/* A value that was refused has been reported, and would only make its neighbours look wrong. */
static bool is_sound(const struct test *test, enum param_id id, const struct axis *axis)
{
    for (size_t i = 0; axis && i < axis->count; i++)
        if (test_param(test, id)->words && !(test_param(test, id)->words & BIT(axis->values[i])))
            return false;
    return !axis || axis->count > 0;
}

void plan_add(struct plan *plan, const char *scenario, const char *name, const struct settings *own,
              const struct settings *defaults, struct place place, struct problems *problems)
{
    const struct test *test = own->test;
    struct entry entry = {.model = {.scenario = keep_name(plan, scenario),
                                    .name = name ? keep_name(plan, name) : test->name,
                                    .test = test},
                          .sound = true,
                          .place = place,
                          .problems = problems};
    test_defaults(test, &entry.model.params);
    if (own->shared_count)
        entry.model.params.value[PARAM_COUNT] = own->shared_count;
    for (enum param_id id = 0; id < PARAMS; id++) {
        entry.axes[id] = settings_axis(&plan->overrides, own, defaults, id, problems);
        entry.sound &= is_sound(test, id, entry.axes[id]);
    }
    entry.model.pairs = entry.axes[PARAM_PAIRS] ? entry.axes[PARAM_PAIRS]->pairs : NULL;

    bool sweeps =
        own->typed && test->sweep && !own->axes[PARAM_SIZE].set &&
        !plan->overrides.axes[PARAM_SIZE].count &&
        (test->sweeps_if_asked ? own->every_size
                               : !own->axes[PARAM_COUNT].set && !own->axes[PARAM_ITERATIONS].set);
    bool in_vain = own->every_size && !sweeps && !plan->overrides.axes[PARAM_SIZE].count;
    if (in_vain && test->sweeps_if_asked)
        problems_add(problems, place, "%s -a takes every size, so it takes no other", test->name);
    else if (in_vain)
        problems_add(
            problems, place,
            "%s -S all sweeps with counts of its own, so it takes no size, count or iterations",
            test->name);
    if (sweeps && own->axes[PARAM_ECHO].set)
        json_push_text(plan->notes,
                       "without a count or a size, %s sweeps both with echo and without",
                       test->name);
    if (sweeps)
        add_sweep(plan, &entry, own->every_size);
    else
        add_combinations(plan, &entry);
}

static int compare_cases(const void *left, const void *right)
{
    const struct test_case *a = *(struct test_case *const *)left,
                           *b = *(struct test_case *const *)right;
    int order = strcmp(a->stem, b->stem);
    return order ? order : (a > b) - (a < b);
}

void plan_number(struct plan *plan)
{
    struct test_case **sorted = xcalloc(plan->count, sizeof(struct test_case *));
    for (size_t i = 0; i < plan->count; i++)
        sorted[i] = &plan->cases[i];
    qsort(sorted, plan->count, sizeof(struct test_case *), compare_cases);
    for (size_t i = 0; i < plan->count; i++)
        sorted[i]->ordinal = i > 0 && strcmp(sorted[i - 1]->stem, sorted[i]->stem) == 0
                                 ? sorted[i - 1]->ordinal + 1
                                 : 1;
    for (size_t i = plan->count; i-- > 0;)
        sorted[i]->twins = i + 1 < plan->count && sorted[i + 1]->ordinal > 1 ? sorted[i + 1]->twins
                                                                             : sorted[i]->ordinal;
    free(sorted);
}

char *case_id(const struct test_case *test_case, const struct endpoint *ends, int64_t lap)
{
    char repeat[24] = "";
    int64_t ordinal = test_case->ordinal + lap * test_case->twins;
    if (ordinal > 1)
        snprintf(repeat, sizeof(repeat), "#%" PRId64, ordinal);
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
    settings_clear(&plan->overrides);
    *plan = (struct plan){0};
}
