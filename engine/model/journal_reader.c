/* Reading the journal, a line at a time. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "model/journal.h"

enum {
    MOST_GROUPS = 256 /* more than every cause makes with every status */
};

/* Whether the line is as it was written, and of another kind: then it need not be parsed. */
static bool is_other_kind(const char *line, const char *kind)
{
    return kind && strncmp(line, "{\"", 2) == 0 && line[2 + strcspn(line + 2, "\"\\")] == '"' &&
           (strncmp(line + 2, kind, strlen(kind)) != 0 || line[2 + strlen(kind)] != '"');
}

/* Shows up to `limit` lines that are not blank to `visit`, as NULL where they are not JSON. `kind`
 * may be NULL. */
static bool read_lines(const char *path, size_t limit, const char *kind,
                       void (*visit)(const cJSON *, void *), void *context, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; limit > 0 && (length = getline(&line, &capacity, file)) >= 0;) {
        if (strspn(line, " \r\n") == (size_t)length)
            continue;
        cJSON *json = is_other_kind(line, kind) ? NULL : json_parse(line, length);
        visit(json, context);
        cJSON_Delete(json);
        limit--;
    }
    bool ok = !ferror(file) || FAIL(error, "cannot read %s: %s", path, strerror(errno));
    free(line);
    fclose(file);
    return ok;
}

static bool result_is_whole(const cJSON *result, enum status *status)
{
    return *json_text(result, "id") && status_parse(json_text(result, "status"), status);
}

enum status result_effect(const cJSON *result)
{
    enum status status;
    if (!status_parse(json_text(result, "status"), &status))
        return STATUS_ERROR;
    return status != STATUS_PASS && json_get(result, "known_failure") ? STATUS_SKIP : status;
}

/* In the order in which they matter: failures, errors, known ones of either kind, skips. */
static int gravity(const cJSON *result)
{
    bool known = json_get(result, "known_failure") != NULL;
    return json_is(result, "status", "fail")    ? (known ? 2 : 0)
           : json_is(result, "status", "error") ? (known ? 3 : 1)
           : json_is(result, "status", "skip")  ? 4
                                                : 5;
}

/* NULL for a pass. */
static struct cause_group *find_group(const struct run_summary *summary, const cJSON *result)
{
    int wanted = gravity(result);
    for (size_t i = 0; i < summary->group_count; i++)
        if (gravity(summary->groups[i].first) == wanted &&
            json_is(summary->groups[i].first, "cause", json_text(result, "cause")))
            return &summary->groups[i];
    return NULL;
}

static int compare_groups(const void *left, const void *right)
{
    const struct cause_group *a = left, *b = right;
    int order = gravity(a->first) - gravity(b->first);
    order = order ? order : (a->count < b->count) - (a->count > b->count);
    return order ? order : strcmp(json_text(a->first, "cause"), json_text(b->first, "cause"));
}

static void count_in_group(struct run_summary *summary, const cJSON *result)
{
    struct cause_group *group = find_group(summary, result);
    if (group)
        group->count++;
    else if (summary->group_count < MOST_GROUPS)
        *APPEND(summary->groups, summary->group_count) =
            (struct cause_group){cJSON_Duplicate(result, true), 1};
}

static void count_result(struct run_summary *summary, const cJSON *result)
{
    enum status status;
    if (!result_is_whole(result, &status)) {
        summary->damaged_lines++;
        return;
    }
    struct section *section =
        summary->sections ? &summary->sections[summary->section_count - 1] : NULL;
    if (!section || !json_is(result, "scenario", section->scenario)) {
        section = APPEND(summary->sections, summary->section_count);
        section->scenario = xstrdup(json_text(result, "scenario"));
    }
    int64_t duration = json_int(result, "duration_ns", 0);
    if (duration > 0 && duration < INT64_MAX - section->duration)
        section->duration += duration;
    section->counts[result_effect(result)]++;
    summary->effects[result_effect(result)]++;
    summary->counts[status]++;
    if (status != STATUS_PASS)
        count_in_group(summary, result);
    else if (cJSON_GetArraySize(json_array(result, "warnings")) > 0 && summary->warned.count++ == 0)
        summary->warned.first = cJSON_Duplicate(result, true);
}

static void summarize_line(const cJSON *line, void *context)
{
    struct run_summary *summary = context;
    bool first = summary->lines++ == 0;
    if (first)
        summary->header = cJSON_Duplicate(json_get(line, "run"), true);
    else if (!line || json_get(line, "run") || summary->end)
        summary->damaged_lines++;

    /* Its kind is its first member's name. */
    const char *kind = line && line->child ? line->child->string : "";
    summary->hosts += strcmp(kind, "host") == 0;
    summary->untested += strcmp(kind, "untested") == 0;
    if (strcmp(kind, "result") == 0) {
        count_result(summary, line->child);
    } else if (strcmp(kind, "suspects") == 0) {
        cJSON_Delete(summary->suspects);
        summary->suspects = cJSON_Duplicate(json_array(line->child, "list"), true);
    } else if (strcmp(kind, "end") == 0 && !summary->end) {
        summary->end = cJSON_Duplicate(line->child, true);
    }
}

bool run_summary_read(struct run_summary *summary, const char *folder, struct error *error)
{
    *summary = (struct run_summary){.path = xasprintf("%s/" JOURNAL_NAME, folder)};
    if (!read_lines(summary->path, SIZE_MAX, NULL, summarize_line, summary, error))
        return false;
    if (summary->groups)
        qsort(summary->groups, summary->group_count, sizeof(*summary->groups), compare_groups);
    int64_t format = json_int(summary->header, "format", 0);
    if (format < 1)
        return FAIL(error, "%s is not a fabcheck journal: its first line is no run record",
                    summary->path);
    if (format > JOURNAL_FORMAT)
        return FAIL(error, "%s has format %" PRId64 ", which takes a later release of fabcheck",
                    summary->path, format);
    return true;
}

void run_summary_clear(struct run_summary *summary)
{
    for (size_t i = 0; i < summary->section_count; i++)
        free(summary->sections[i].scenario);
    free(summary->sections);
    for (size_t i = 0; i < summary->group_count; i++)
        cJSON_Delete(summary->groups[i].first);
    free(summary->groups);
    cJSON_Delete(summary->warned.first);
    free(summary->path);
    cJSON_Delete(summary->header);
    cJSON_Delete(summary->end);
    cJSON_Delete(summary->suspects);
    *summary = (struct run_summary){0};
}

const char *run_summary_why_incomplete(const struct run_summary *summary)
{
    if (!summary->end)
        return "the journal stops before the run's end";
    if (!json_flag(summary->end, "complete"))
        return json_text(summary->end, "reason");
    int64_t results = 0;
    for (enum status status = 0; status < STATUSES; status++)
        results += summary->counts[status];
    if (summary->damaged_lines || results != json_int(summary->end, "results", -1))
        return "lines of the journal are damaged or missing";
    return NULL;
}

struct replay {
    const char *kind;
    void (*visit)(const cJSON *, void *);
    void *context;
};

static void replay_line(const cJSON *line, void *context)
{
    const struct replay *replay = context;
    const cJSON *record = line ? line->child : NULL;
    if (record != json_get(line, replay->kind))
        return;
    enum status status;
    if (record && (strcmp(replay->kind, "result") != 0 || result_is_whole(record, &status)))
        replay->visit(record, replay->context);
}

bool run_summary_replay(const struct run_summary *summary, const char *kind,
                        void (*visit)(const cJSON *record, void *context), void *context,
                        struct error *error)
{
    struct replay replay = {kind, visit, context};
    return read_lines(summary->path, summary->lines, kind, replay_line, &replay, error);
}

enum exit_status run_summary_exit_status(const struct run_summary *summary)
{
    if (summary->effects[STATUS_FAIL])
        return EXIT_FAILED;
    if (summary->effects[STATUS_ERROR] || !summary->counts[STATUS_PASS] ||
        run_summary_why_incomplete(summary))
        return EXIT_UNPROVEN;
    return EXIT_PASSED;
}
