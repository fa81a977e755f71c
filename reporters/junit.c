/* junit.xml, within what Jenkins' strict schema allows and what GitLab and GitHub actions read:
 * the root has no `skipped`; times have three decimals and a dot; the whole explanation is element
 * text, since GitLab ignores the message attribute; suites are not nested. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "reporters/reports.h"

struct writer {
    FILE *out;
    const struct digest *digest;
    size_t next_section;
    int64_t left_in_section;
};

static void put_text(FILE *out, const char *text)
{
    char *clean = text_scrub(xstrdup(text));
    for (const char *at = clean; *at; at++) {
        const char *entity = *at == '&'   ? "&amp;"
                             : *at == '<' ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '"' ? "&quot;"
                                          : NULL;
        if (entity)
            fputs(entity, out);
        else
            fputc(*at, out);
    }
    free(clean);
}

static void put_attribute(FILE *out, const char *name, const char *text)
{
    fprintf(out, " %s=\"", name);
    put_text(out, text);
    fputc('"', out);
}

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
    put_attribute(writer->out, "name", section->scenario);
    int64_t tests = put_counts(writer->out, section->counts);
    fprintf(writer->out, " skipped=\"%" PRId64 "\"", section->counts[STATUS_SKIP]);
    put_time(writer->out, section->duration);
    put_attribute(writer->out, "timestamp", json_text(writer->digest->header, "started"));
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
    put_attribute(out, "classname", class_name);
    free(class_name);
}

static void put_line(FILE *out, const char *label, const char *text)
{
    fputs(label, out);
    put_text(out, text);
    fputc('\n', out);
}

static void put_explanation(FILE *out, const char *element, const cJSON *result)
{
    fprintf(out, "      <%s", element);
    put_attribute(out, "type", json_text(result, "cause"));
    put_attribute(out, "message", json_text(result, "message"));
    fputc('>', out);
    put_text(out, json_text(result, "cause"));
    put_line(out, ": ", json_text(result, "message"));
    put_line(out, "Advice: ", json_text(result, "advice"));
    put_line(out, "Reproduce: ", json_text(result, "reproduce"));
    fprintf(out, "</%s>\n", element);
}

static void put_output(FILE *out, const cJSON *result)
{
    fputs("      <system-out>", out);
    const cJSON *item;
    cJSON_ArrayForEach (item, json_array(result, "warnings"))
        put_line(out, "Warning: ", json_as_text(item));
    if (json_get(result, "expected_failure"))
        put_line(out, "Failed as expected: ",
                 json_text(json_get(result, "expected_failure"), "message"));
    put_line(out, "path: ", json_text(result, "path"));
    cJSON_ArrayForEach (item, json_get(result, "metrics")) {
        if (item->string && cJSON_IsNumber(item)) {
            put_text(out, item->string);
            fprintf(out, ": %" PRId64 "\n", json_as_int(item, 0));
        }
    }
    fputs("</system-out>\n", out);
}

static void put_case(const cJSON *result, void *context)
{
    static const char *const elements[STATUSES] = {NULL, "failure", "skipped", "error"};
    struct writer *writer = context;
    FILE *out = writer->out;
    if (writer->left_in_section == 0 && writer->next_section < writer->digest->section_count)
        writer->left_in_section =
            open_suite(writer, &writer->digest->sections[writer->next_section++]);

    fputs("    <testcase", out);
    put_class_name(out, json_text(result, "scenario"), json_text(result, "name"));
    put_attribute(out, "name", json_text(result, "id"));
    put_time(out, json_int(result, "duration_ns", 0));
    fputs(">\n", out);
    enum status status;
    if (status_parse(json_text(result, "status"), &status) && elements[status])
        put_explanation(out, elements[status], result);
    put_output(out, result);
    fputs("    </testcase>\n", out);
    if (--writer->left_in_section == 0)
        fputs("  </testsuite>\n", out);
}

/* A CI page shows green unless a case is red, so a run that proves too little gets a red case. */
static void put_shortfall(const struct writer *writer, const char *type, const char *why)
{
    open_suite(writer,
               &(struct section){.scenario = (char[]){"fabcheck"}, .counts[STATUS_ERROR] = 1});
    fputs("    <testcase classname=\"fabcheck.run\" name=\"the run as a whole\" time=\"0.000\">\n  "
          "    <error",
          writer->out);
    put_attribute(writer->out, "type", type);
    put_attribute(writer->out, "message", why);
    put_line(writer->out, ">The run proves too little: ", why);
    fputs("</error>\n    </testcase>\n  </testsuite>\n", writer->out);
}

static bool write_junit(FILE *out, const struct digest *digest, struct error *error)
{
    int64_t counts[STATUSES];
    memcpy(counts, digest->counts, sizeof(counts));
    const char *incomplete = digest_why_incomplete(digest);
    bool empty = !counts[STATUS_PASS] && !counts[STATUS_FAIL] && !counts[STATUS_ERROR];
    counts[STATUS_ERROR] += incomplete || empty;

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"fabcheck\"", out);
    put_counts(out, counts);
    put_time(out, json_int(digest->end, "duration_ns", 0));
    fputs(">\n", out);
    struct writer writer = {.out = out, .digest = digest};
    bool ok = digest_replay(digest, "result", put_case, &writer, error);
    if (incomplete || empty)
        put_shortfall(&writer, incomplete ? "incomplete" : "nothing-passed",
                      incomplete ? incomplete : "nothing passed");
    fputs("</testsuites>\n", out);
    return ok;
}

const struct reporter junit_reporter = {"junit.xml", write_junit};
