/* junit.xml, within what Jenkins' strict schema allows and what GitLab and GitHub actions read:
 * the root has no `skipped`; times have three decimals and a dot; the whole explanation is element
 * text, since GitLab ignores the message attribute; suites are not nested. */
#include <inttypes.h>
#include <search.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "reporters/reports.h"
#include "reporters/suspect_text.h"
#include "reporters/xml.h"

/* GitLab takes 30 MB. A run that would not fit is written in groups. */
#define LARGEST_FILE (24 * MIB)
#define ROOM_FOR_FAILURES (16 * MIB)
enum {
    MOST_CASES = 100000, /* more could never fit */
    MOST_GROUPS = 5000,
    MOST_SUSPECTS = 1000
};

static const char *const elements[STATUSES] = {NULL, "failure", "skipped", "error"};

/* Results of one test entry, with one status and cause. */
struct group {
    char *scenario, *name, *cause;
    enum status effect;
    int64_t count, duration;
};

struct writer {
    FILE *out;
    const struct run_summary *summary;
    size_t next_section;
    int64_t left_in_section;
    struct group **groups;
    size_t group_count;
    void *group_tree;
};

static void put_time(FILE *out, int64_t duration)
{
    int64_t milliseconds = duration > 0 ? duration / MILLISECOND : 0;
    fprintf(out, " time=\"%" PRId64 ".%03" PRId64 "\"", milliseconds / 1000, milliseconds % 1000);
}

static int64_t put_counts(FILE *out, const int64_t counts[STATUSES])
{
    int64_t tests =
        counts[STATUS_PASS] + counts[STATUS_FAIL] + counts[STATUS_SKIP] + counts[STATUS_ERROR];
    fprintf(out, " tests=\"%" PRId64 "\" failures=\"%" PRId64 "\" errors=\"%" PRId64 "\"", tests,
            counts[STATUS_FAIL], counts[STATUS_ERROR]);
    return tests;
}

static int64_t open_suite(const struct writer *writer, const struct section *section)
{
    fputs("  <testsuite", writer->out);
    xml_put_attribute(writer->out, "name", section->scenario);
    int64_t tests = put_counts(writer->out, section->counts);
    fprintf(writer->out, " skipped=\"%" PRId64 "\"", section->counts[STATUS_SKIP]);
    put_time(writer->out, section->duration);
    xml_put_attribute(writer->out, "timestamp", json_text(writer->summary->header, "started"));
    fputs(">\n", writer->out);
    return tests;
}

/* Jenkins splits a class name at its last dot, so ours has exactly one. */
static void put_class_name(FILE *out, const char *scenario, const char *name)
{
    char *class_name = xasprintf("%s.%s", scenario, name);
    for (char *dot = class_name; (dot = strchr(dot, '.')); dot++)
        if (dot != class_name + strlen(scenario))
            *dot = '_';
    xml_put_attribute(out, "classname", class_name);
    free(class_name);
}

static void put_explanation(FILE *out, const char *element, const cJSON *result)
{
    fprintf(out, "      <%s", element);
    xml_put_attribute(out, "type", json_text(result, "cause"));
    xml_put_attribute(out, "message", json_text(result, "message"));
    fputc('>', out);
    xml_put_text(out, json_text(result, "cause"));
    xml_put_line(out, ": ", json_text(result, "message"));
    xml_put_line(out, "Advice: ", json_text(result, "advice"));
    if (json_get(result, "known_failure"))
        xml_put_line(out, "Known failure: ", json_text(result, "known_failure"));
    if (json_get(result, "reproduce"))
        xml_put_line(out, "Reproduce: ", json_text(result, "reproduce"));
    fprintf(out, "</%s>\n", element);
}

static void put_output(FILE *out, const cJSON *result)
{
    fputs("      <system-out>", out);
    const cJSON *item;
    cJSON_ArrayForEach (item, json_array(result, "warnings"))
        xml_put_line(out, "Warning: ", json_as_text(item));
    if (json_get(result, "expected_failure"))
        xml_put_line(out, "Failed as expected: ",
                     json_text(json_get(result, "expected_failure"), "message"));
    xml_put_line(out, "path: ", json_text(result, "path"));
    cJSON_ArrayForEach (item, json_get(result, "metrics")) {
        if (item->string && cJSON_IsNumber(item)) {
            xml_put_text(out, item->string);
            fprintf(out, ": %" PRId64 "\n", json_as_int(item, 0));
        }
    }
    fputs("</system-out>\n", out);
}

static void open_case(FILE *out, const char *scenario, const char *name, const char *id,
                      int64_t duration)
{
    fputs("    <testcase", out);
    put_class_name(out, scenario, name);
    xml_put_attribute(out, "name", id);
    put_time(out, duration);
    fputs(">\n", out);
}

static void put_case(FILE *out, const cJSON *result)
{
    open_case(out, json_text(result, "scenario"), json_text(result, "name"),
              json_text(result, "id"), json_int(result, "duration_ns", 0));
    if (elements[result_effect(result)])
        put_explanation(out, elements[result_effect(result)], result);
    put_output(out, result);
    fputs("    </testcase>\n", out);
}

static void put_in_its_suite(const cJSON *result, void *context)
{
    struct writer *writer = context;
    if (ftello(writer->out) > LARGEST_FILE)
        return;
    if (writer->left_in_section == 0 && writer->next_section < writer->summary->section_count)
        writer->left_in_section =
            open_suite(writer, &writer->summary->sections[writer->next_section++]);
    put_case(writer->out, result);
    if (--writer->left_in_section == 0)
        fputs("  </testsuite>\n", writer->out);
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int order = (int)a->effect - (int)b->effect;
    order = order ? order : strcmp(a->cause, b->cause);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->scenario, b->scenario);
}

static struct group *group_of(struct writer *writer, const cJSON *result)
{
    struct group key = {(char *)json_text(result, "scenario"), (char *)json_text(result, "name"),
                        (char *)json_text(result, "cause"), .effect = result_effect(result)};
    struct group *const *found = tfind(&key, &writer->group_tree, compare_groups);
    if (!found && writer->group_count >= MOST_GROUPS) {
        key.scenario = key.name = key.cause = (char *)"others";
        found = tfind(&key, &writer->group_tree, compare_groups);
    }
    if (found)
        return *found;
    struct group *group = *APPEND(writer->groups, writer->group_count) = xcalloc(1, sizeof(*group));
    *group = (struct group){xstrdup(key.scenario), xstrdup(key.name), xstrdup(key.cause),
                            .effect = key.effect};
    or_abort(tsearch(group, &writer->group_tree, compare_groups));
    return group;
}

static void put_or_group(const cJSON *result, void *context)
{
    struct writer *writer = context;
    enum status effect = result_effect(result);
    if ((effect == STATUS_FAIL || effect == STATUS_ERROR) &&
        ftello(writer->out) < ROOM_FOR_FAILURES) {
        put_case(writer->out, result);
        return;
    }
    struct group *group = group_of(writer, result);
    group->count++;
    group->duration += json_int(result, "duration_ns", 0) & INT64_MAX >> 24;
}

/* Frees it. Its name does not hold its count, so that it is the same case from night to night. */
static void put_group(FILE *out, struct group *group)
{
    char *id = xasprintf("%s/%s: %s%s%s", group->scenario, group->name, status_name(group->effect),
                         *group->cause ? ", " : "", group->cause);
    const char *element = elements[group->effect] ? elements[group->effect] : "system-out";
    open_case(out, group->scenario, group->name, id, group->duration);
    fprintf(out, "      <%s>%" PRId64 " result%s, which results.json lists</%s>\n    </testcase>\n",
            element, group->count, PLURAL(group->count), element);
    free(id);
    free(group->scenario);
    free(group->name);
    free(group->cause);
}

/* The suite's counts are of the results, and so more than its cases. */
static bool put_grouped(struct writer *writer, struct error *error)
{
    struct section all = {.scenario = (char[]){"results"},
                          .duration = json_int(writer->summary->end, "duration_ns", 0)};
    memcpy(all.counts, writer->summary->effects, sizeof(all.counts));
    open_suite(writer, &all);
    bool ok = run_summary_replay(writer->summary, "result", put_or_group, writer, error);
    for (size_t i = 0; i < writer->group_count; i++)
        put_group(writer->out, writer->groups[i]);
    fputs("  </testsuite>\n", writer->out);
    tdestroy(writer->group_tree, free);
    free(writer->groups);
    return ok;
}

static bool put_results(struct writer *writer, struct error *error)
{
    off_t start = ftello(writer->out);
    if (writer->summary->lines < MOST_CASES) {
        if (!run_summary_replay(writer->summary, "result", put_in_its_suite, writer, error))
            return false;
        if (ftello(writer->out) <= LARGEST_FILE)
            return true;
        if (fseeko(writer->out, start, SEEK_SET) != 0 || ftruncate(fileno(writer->out), start) != 0)
            return FAIL(error, "cannot write junit.xml again in groups");
    }
    return put_grouped(writer, error);
}

static enum status status_of_suspect(const cJSON *suspect)
{
    return cause_status(cause_parse(json_text(suspect, "cause"))) == STATUS_ERROR ? STATUS_ERROR
                                                                                  : STATUS_FAIL;
}

/* They come first, as cases of their own, since CI pages show little else. */
static struct section count_suspects(const struct run_summary *summary)
{
    struct section section = {.scenario = (char *)"suspects"};
    const cJSON *suspect;
    int count = 0;
    const cJSON *shown = run_summary_exit_status(summary) == EXIT_PASSED ? NULL : summary->suspects;
    cJSON_ArrayForEach (suspect, shown)
        if (count++ < MOST_SUSPECTS)
            section.counts[status_of_suspect(suspect)]++;
    return section;
}

static void put_suspects(const struct writer *writer, const struct section *section)
{
    int64_t count = section->counts[STATUS_FAIL] + section->counts[STATUS_ERROR];
    if (count == 0)
        return;
    open_suite(writer, section);
    for (const cJSON *suspect = writer->summary->suspects->child; count-- > 0;
         suspect = suspect->next) {
        open_case(writer->out, "fabcheck", "suspects", suspect_name(suspect).text, 0);
        put_explanation(writer->out, elements[status_of_suspect(suspect)], suspect);
        fputs("    </testcase>\n", writer->out);
    }
    fputs("  </testsuite>\n", writer->out);
}

/* A CI page shows green unless a case is red, so a run that proves too little gets a red case. */
static void put_unproven_run(const struct writer *writer, const char *type, const char *why)
{
    open_suite(writer,
               &(struct section){.scenario = (char[]){"fabcheck"}, .counts[STATUS_ERROR] = 1});
    fputs("    <testcase classname=\"fabcheck.run\" name=\"the run as a whole\" time=\"0.000\">\n  "
          "    <error",
          writer->out);
    xml_put_attribute(writer->out, "type", type);
    xml_put_attribute(writer->out, "message", why);
    xml_put_line(writer->out, ">The run proves too little: ", why);
    fputs("</error>\n    </testcase>\n  </testsuite>\n", writer->out);
}

static bool write_junit(FILE *out, const struct run_summary *summary, struct error *error)
{
    int64_t counts[STATUSES];
    memcpy(counts, summary->effects, sizeof(counts));
    const char *incomplete = run_summary_why_incomplete(summary);
    bool empty = !counts[STATUS_PASS] && !counts[STATUS_FAIL] && !counts[STATUS_ERROR];
    struct section suspects = count_suspects(summary);
    counts[STATUS_FAIL] += suspects.counts[STATUS_FAIL];
    counts[STATUS_ERROR] += suspects.counts[STATUS_ERROR] + (incomplete || empty);

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"fabcheck\"", out);
    put_counts(out, counts);
    put_time(out, json_int(summary->end, "duration_ns", 0));
    fputs(">\n", out);
    struct writer writer = {.out = out, .summary = summary};
    put_suspects(&writer, &suspects);
    bool ok = put_results(&writer, error);
    if (incomplete || empty)
        put_unproven_run(&writer, incomplete ? "incomplete" : "nothing-passed",
                         incomplete ? incomplete : "nothing passed");
    fputs("</testsuites>\n", out);
    return ok;
}

const struct reporter junit_reporter = {"junit.xml", write_junit};
