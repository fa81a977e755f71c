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

static bool put_array(FILE *out, const struct digest *digest, const char *key, const char *kind,
                      struct error *error)
{
    fprintf(out, ",\n \"%s\":[", key);
    bool ok = digest_replay(digest, kind, put_element, &(struct array){out, 0}, error);
    fputs("]", out);
    return ok;
}

static void put_head(FILE *out, const struct digest *digest)
{
    const char *reason = digest_why_incomplete(digest);
    cJSON *head = cJSON_Duplicate(digest->header, true);
    json_put_flag(head, "complete", !reason);
    if (reason)
        json_put_text(head, "incomplete_reason", reason);
    json_put_copy(head, "duration_ns", json_get(digest->end, "duration_ns"));
    cJSON *summary = json_put(head, "summary", cJSON_CreateObject());
    for (enum status status = 0; status < STATUSES; status++)
        json_put_int(summary, status_name(status), digest->counts[status]);
    json_put_int(head, "known_failures",
                 digest->effects[STATUS_SKIP] - digest->counts[STATUS_SKIP]);
    json_put(head, "suspects",
             digest->suspects ? cJSON_Duplicate(digest->suspects, true) : cJSON_CreateArray());

    /* Without its closing brace, since the arrays follow. */
    char *text = json_print(head);
    fwrite(text, 1, strlen(text) - 1, out);
    free(text);
    cJSON_Delete(head);
}

static bool write_json(FILE *out, const struct digest *digest, struct error *error)
{
    put_head(out, digest);
    bool ok = put_array(out, digest, "hosts", "host", error) &&
              put_array(out, digest, "untested", "untested", error) &&
              put_array(out, digest, "results", "result", error);
    fputs("}\n", out);
    return ok;
}

const struct reporter json_reporter = {"results.json", write_json};
