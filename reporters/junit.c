/* junit.xml: which suites and cases it has. The full form has a suite for each scenario and a case
 * for each result. A run too large for that gets the grouped form, in which alike results share a
 * case. Which form fits is known only at the end of the journal, so both are prepared. */
#include <search.h>
#include <string.h>

#include "base/units.h"
#include "reporters/junit_findings.h"
#include "reporters/reporter.h"

#define LARGEST_FULL_FORM (24 * MIB) /* GitLab reads no file above 30 MB */
#define ROOM_FOR_FAILURES (16 * MIB) /* that keep their own cases in the grouped form */
enum {
    MOST_LINES = 100000, /* of a journal whose full form could fit */
    MOST_GROUPS = 5000
};

/* The results of one test entry that have one status and cause. It owns its texts. */
struct group {
    char *scenario, *name, *cause;
    enum status status;
    int64_t count, duration;
};

struct writer {
    /* The full form. `cases` is NULL once it is known not to fit. */
    struct output *cases;
    off_t *suite_starts; /* in `cases`, for each of the summary's scenarios */
    size_t suite_count;

    /* The grouped form. */
    struct output *failures;
    struct group **groups; /* in the order of their first results */
    size_t group_count;
    void *group_tree;
};

static void *create(struct output *report)
{
    struct writer *writer = xcalloc(1, sizeof(*writer));
    writer->cases = output_open_spool(report);
    writer->failures = output_open_spool(report);
    return writer;
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int order = (int)a->status - (int)b->status;
    order = order ? order : strcmp(a->cause, b->cause);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->scenario, b->scenario);
}

static struct group *group_of(struct writer *writer, const struct stored_result *result)
{
    struct group key = {(char *)result->scenario, (char *)result->name,
                        (char *)result->explanation.cause, .status = result->counts_as};
    struct group *const *found = tfind(&key, &writer->group_tree, compare_groups);
    if (!found && writer->group_count >= MOST_GROUPS) {
        key.scenario = key.name = key.cause = (char *)"others";
        found = tfind(&key, &writer->group_tree, compare_groups);
    }
    if (found)
        return *found;
    struct group *group = *APPEND(writer->groups, writer->group_count) = xcalloc(1, sizeof(*group));
    *group = (struct group){xstrdup(key.scenario), xstrdup(key.name), xstrdup(key.cause),
                            .status = key.status};
    or_abort(tsearch(group, &writer->group_tree, compare_groups));
    return group;
}

static void add_to_grouped_form(struct writer *writer, const struct stored_result *result)
{
    if ((result->counts_as == STATUS_FAIL || result->counts_as == STATUS_ERROR) &&
        output_size(writer->failures) < ROOM_FOR_FAILURES) {
        junit_put_result(output_stream(writer->failures), result);
        return;
    }
    struct group *group = group_of(writer, result);
    group->count++;
    /* The mask keeps a damaged journal's durations from overflowing the sum. */
    group->duration += result->duration & INT64_MAX >> 24;
}

static void add_record(const struct journal_record *record, const struct run_summary *so_far,
                       void *state)
{
    struct writer *writer = state;
    if (writer->cases &&
        (so_far->lines >= MOST_LINES || output_size(writer->cases) > LARGEST_FULL_FORM)) {
        output_close(writer->cases);
        writer->cases = NULL;
    }
    if (!record->result)
        return;
    add_to_grouped_form(writer, record->result);
    if (!writer->cases)
        return;
    if (writer->suite_count < so_far->scenario_count)
        *APPEND(writer->suite_starts, writer->suite_count) = output_size(writer->cases);
    junit_put_result(output_stream(writer->cases), record->result);
}

static bool full_form_fits(const struct output *report, const struct writer *writer,
                           const struct run_summary *summary)
{
    if (!writer->cases)
        return false;
    struct output *tags = output_open_spool(report); /* only to measure them */
    for (size_t i = 0; i < writer->suite_count; i++) {
        junit_open_suite(output_stream(tags), &summary->scenarios[i], summary->header.started);
        fputs(JUNIT_CLOSE_SUITE, output_stream(tags));
    }
    off_t size = output_size(report) + output_size(tags) + output_size(writer->cases);
    output_close(tags);
    return size <= LARGEST_FULL_FORM;
}

static void put_full_form(struct output *report, const struct writer *writer,
                          const struct run_summary *summary)
{
    for (size_t i = 0; i < writer->suite_count; i++) {
        bool last = i + 1 == writer->suite_count;
        junit_open_suite(output_stream(report), &summary->scenarios[i], summary->header.started);
        output_append_range(report, writer->cases, writer->suite_starts[i],
                            last ? output_size(writer->cases) : writer->suite_starts[i + 1]);
        fputs(JUNIT_CLOSE_SUITE, output_stream(report));
    }
}

/* The case's name leaves the count out, so that CI systems see the same case every night. */
static void put_group(FILE *out, const struct group *group)
{
    char *name = xasprintf("%s/%s: %s%s%s", group->scenario, group->name,
                           status_name(group->status), *group->cause ? ", " : "", group->cause);
    junit_put_group(
        out,
        &(struct junit_case){group->scenario, group->name, name, group->status, group->duration},
        group->count);
    free(name);
}

/* The one suite's attributes count the results, and so exceed the number of its cases. */
static void put_grouped_form(struct output *report, const struct writer *writer,
                             const struct run_summary *summary)
{
    FILE *out = output_stream(report);
    struct scenario_totals suite = {(char[]){"results"}, .duration = summary->end.duration};
    memcpy(suite.counts, summary->verdict_counts, sizeof(suite.counts));
    junit_open_suite(out, &suite, summary->header.started);
    output_append(report, writer->failures);
    for (size_t i = 0; i < writer->group_count; i++)
        put_group(out, writer->groups[i]);
    fputs(JUNIT_CLOSE_SUITE, out);
}

static void finish(struct output *report, const struct run_summary *summary, void *state)
{
    FILE *out = output_stream(report);
    int64_t counts[STATUSES];
    memcpy(counts, summary->verdict_counts, sizeof(counts));
    junit_count_findings(counts, summary);

    junit_open_root(out, counts, summary->end.duration);
    junit_put_suspects(out, summary);
    if (full_form_fits(report, state, summary))
        put_full_form(report, state, summary);
    else
        put_grouped_form(report, state, summary);
    junit_put_other_findings(out, summary);
    fputs(JUNIT_CLOSE_ROOT, out);
}

static void free_group(void *node)
{
    struct group *group = node;
    free(group->scenario);
    free(group->name);
    free(group->cause);
    free(group);
}

static void destroy(void *state)
{
    struct writer *writer = state;
    output_close(writer->cases);
    output_close(writer->failures);
    free(writer->suite_starts);
    tdestroy(writer->group_tree, free_group);
    free(writer->groups);
    free(writer);
}

const struct reporter junit_reporter = {
    "junit.xml", {"<?xml ", JUNIT_CLOSE_ROOT, .mark = "<testsuites name=\"fabcheck\""},
    create,      add_record,
    finish,      .destroy = destroy};
