/* results.json: the run's header and summary, then its records, one a line. */
#include <string.h>

#include "reporters/reports.h"

struct array {
    FILE *out;
    size_t count;
};

static void put_element(const cJSON *record, void *context)
{
    struct array *array = context;
    char *text = json_print(record);
    fprintf(array->out, "%s\n  %s", array->count++ ? "," : "", text);
    free(text);
}

static bool put_array(FILE *out, const struct run_summary *summary, const char *key,
                      const char *kind, struct error *error)
{
    fprintf(out, ",\n \"%s\":[", key);
    bool ok = run_summary_replay(summary, kind, put_element, &(struct array){out, 0}, error);
    fputs("]", out);
    return ok;
}

static void put_head(FILE *out, const struct run_summary *summary)
{
    const char *reason = run_summary_why_incomplete(summary);
    cJSON *head = cJSON_Duplicate(summary->header, true);
    json_put_flag(head, "complete", !reason);
    if (reason)
        json_put_text(head, "incomplete_reason", reason);
    json_put_copy(head, "duration_ns", json_get(summary->end, "duration_ns"));
    cJSON *counts = json_put(head, "summary", cJSON_CreateObject());
    for (enum status status = 0; status < STATUSES; status++)
        json_put_int(counts, status_name(status), summary->counts[status]);
    json_put_int(head, "known_failures",
                 summary->effects[STATUS_SKIP] - summary->counts[STATUS_SKIP]);
    json_put(head, "suspects",
             summary->suspects ? cJSON_Duplicate(summary->suspects, true) : cJSON_CreateArray());

    /* Without its closing brace, since the arrays follow. */
    char *text = json_print(head);
    fwrite(text, 1, strlen(text) - 1, out);
    free(text);
    cJSON_Delete(head);
}

static bool write_json(FILE *out, const struct run_summary *summary, struct error *error)
{
    put_head(out, summary);
    bool ok = put_array(out, summary, "hosts", "host", error) &&
              put_array(out, summary, "untested", "untested", error) &&
              put_array(out, summary, "results", "result", error);
    fputs("}\n", out);
    return ok;
}

const struct reporter results_json_reporter = {"results.json", write_json};
