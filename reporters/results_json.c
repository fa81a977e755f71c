/* results.json: the run's header and totals on the first line, then its hosts, untested ports and
 * results, one a line. Records are passed on with the members that this release does not know. */
#include <string.h>

#include "reporters/reporter.h"

/* The results are nearly all of the file, and go straight into it. The rest is inserted before them
 * at the end. */
struct writer {
    struct output *results, *hosts, *untested;
};

static void *create(struct output *report)
{
    struct writer *writer = xcalloc(1, sizeof(*writer));
    *writer = (struct writer){report, output_open_spool(report), output_open_spool(report)};
    return writer;
}

static void put_element(struct output *array, const struct journal_record *record)
{
    fputs(output_size(array) ? ",\n  " : "\n  ", output_stream(array));
    fwrite(record->text, 1, record->text_length, output_stream(array));
}

static void add_record(const struct journal_record *record, const struct run_summary *so_far,
                       void *state)
{
    (void)so_far;
    const struct writer *writer = state;
    if (record->kind == RECORD_RESULT)
        put_element(writer->results, record);
    else if (record->kind == RECORD_HOST)
        put_element(writer->hosts, record);
    else if (record->kind == RECORD_UNTESTED)
        put_element(writer->untested, record);
}

static void put_suspects(cJSON *head, const char *key, const struct stored_suspects *suspects)
{
    json_put(head, key,
             suspects->json ? cJSON_Duplicate(suspects->json, true) : cJSON_CreateArray());
}

/* Leaves out the closing brace, since the arrays follow. */
static void put_first_line(FILE *out, const struct run_summary *summary)
{
    const char *reason = run_summary_why_incomplete(summary);
    cJSON *head = cJSON_Duplicate(summary->header_json, true);
    /* These two are only for readers of the journal. */
    cJSON_DeleteItemFromObjectCaseSensitive(head, "checksum");
    cJSON_DeleteItemFromObjectCaseSensitive(head, "options");
    json_put_flag(head, "complete", !reason);
    if (reason)
        json_put_text(head, "incomplete_reason", reason);
    json_put_copy(head, "duration_ns", json_get(summary->end_json, "duration_ns"));
    cJSON *counts = json_put(head, "summary", cJSON_CreateObject());
    for (enum status status = 0; status < STATUSES; status++)
        json_put_int(counts, status_name(status), summary->counts[status]);
    json_put_int(head, "known_failures", run_summary_known_failures(summary));
    put_suspects(head, "suspects", &summary->suspects);
    put_suspects(head, "watch", &summary->watch);
    if (summary->header.joined)
        put_suspects(head, "mended", &summary->mended);
    json_put_copy(head, "coverage", summary->coverage.json);
    if (summary->topology_json)
        json_put_copy(head, "topology", summary->topology_json);

    char *text = json_print(head);
    fwrite(text, 1, strlen(text) - 1, out);
    free(text);
    cJSON_Delete(head);
}

static void finish(struct output *report, const struct run_summary *summary, void *state)
{
    const struct writer *writer = state;
    struct output *head = output_open_spool(report);
    FILE *out = output_stream(head);
    put_first_line(out, summary);
    fputs(",\n \"hosts\":[", out);
    output_append(head, writer->hosts);
    fputs("],\n \"untested\":[", out);
    output_append(head, writer->untested);
    fputs("],\n \"results\":[", out);
    output_prepend(report, head);
    output_close(head);
    fputs("]}\n", output_stream(report));
}

static void destroy(void *state)
{
    struct writer *writer = state;
    output_close(writer->hosts);
    output_close(writer->untested);
    free(writer);
}

const struct reporter results_json_reporter = {
    "results.json",    {"{\"", "]}\n", .mark = "\"known_failures\":"}, create, add_record, finish,
    .destroy = destroy};
