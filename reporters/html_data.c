/* A result is a short row of numbers, most of which point into tables. Only some results have their
 * whole record as well, so that a browser can hold a run of any size. */
#include "reporters/html_data.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "base/units.h"
#include "model/id.h"
#include "model/speed.h"

#define ROOM_FOR_RECORDS (12 * MIB)
enum {
    MOST_ROWS = 1000000, /* of passes, and again of the others */
    SMALL_RUN = 1000,    /* results: each has its record */
    RECORDS_OF_OUTCOME = 100,
    RECORDS_OF_END = 8 /* beyond those, so that one bad port cannot crowd another out */
};

struct listing {
    char *json;
    size_t index;
    int64_t records;
};

/* Distinct JSON values, numbered as they come. */
struct table {
    void *tree;
    struct listing **entries;
    size_t count;
};

struct writer {
    FILE *out;
    struct table cases, ends, outcomes;
    bool small;
    int64_t passes, others, left_out, record_bytes, records;
};

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct listing *)left)->json, ((const struct listing *)right)->json);
}

/* Takes `value`. */
static struct listing *table_enter(struct table *table, cJSON *value)
{
    struct listing *entry = xcalloc(1, sizeof(*entry));
    *entry = (struct listing){json_print(value), .index = table->count};
    cJSON_Delete(value);
    struct listing *known =
        *(struct listing **)or_abort(tsearch(entry, &table->tree, compare_entries));
    if (known == entry)
        return *APPEND(table->entries, table->count) = entry;
    free(entry->json);
    free(entry);
    return known;
}

/* Without a '<', nothing can end the script element or open a comment in it. */
static void put_json(FILE *out, const char *json)
{
    for (; *json; json++)
        if (*json == '<')
            fputs("\\u003c", out);
        else
            fputc(*json, out);
}

static int64_t put_value(FILE *out, const char *before, const cJSON *value)
{
    char *json = json_print(value);
    int64_t size = (int64_t)strlen(json);
    fputs(before, out);
    put_json(out, json);
    free(json);
    return size;
}

/* Frees it. */
static void put_table(FILE *out, const char *key, struct table *table)
{
    fprintf(out, ",\n\"%s\":[", key);
    for (size_t i = 0; i < table->count; i++) {
        fputs(i ? ",\n" : "", out);
        put_json(out, table->entries[i]->json);
        free(table->entries[i]->json);
    }
    fputc(']', out);
    tdestroy(table->tree, free);
    free(table->entries);
}

static cJSON *case_of(const cJSON *result)
{
    cJSON *json = cJSON_CreateObject();
    const char *id = json_text(result, "id");
    char *stem = or_abort(strndup(id, id_stem_length(id)));
    json_put_text(json, "stem", stem);
    json_put_int(json, "size", json_int(json_get(result, "params"), "size", 0));
    free(stem);
    return json;
}

static cJSON *end_of(const cJSON *result, int side)
{
    const cJSON *endpoint = cJSON_GetArrayItem(json_array(result, "endpoints"), side);
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "host", json_text(endpoint, "host"));
    json_put_text(json, "device", json_text(endpoint, "device"));
    json_put_int(json, "device_port", json_int(endpoint, "device_port", 0));
    json_put_text(json, "rail", json_text(endpoint, "rail"));
    return json;
}

static cJSON *outcome_of(const cJSON *result, bool warned)
{
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "status", json_text(result, "status"));
    json_put_text(json, "cause", json_text(result, "cause"));
    json_put_text(json, "path", json_text(result, "path"));
    json_put_flag(json, "known", json_get(result, "known_failure") != NULL);
    json_put_flag(json, "warned", warned);
    json_put_flag(json, "passed_before", json_get(result, "baseline") != NULL);
    return json;
}

static void put_speed(FILE *out, int64_t value)
{
    fprintf(out, ",%.5g", value > 0 ? (double)value : 0);
}

static void put_row(const cJSON *result, void *context)
{
    struct writer *writer = context;
    bool passed = result_effect(result) == STATUS_PASS;
    bool warned = cJSON_GetArraySize(json_array(result, "warnings")) > 0;
    if ((passed ? writer->passes++ : writer->others++) >= MOST_ROWS) {
        writer->left_out++;
        return;
    }
    struct listing *server = table_enter(&writer->ends, end_of(result, 0));
    struct listing *client = table_enter(&writer->ends, end_of(result, 1));
    struct listing *outcome = table_enter(&writer->outcomes, outcome_of(result, warned));
    fprintf(writer->out, "%s[%zu,%zu,%zu,%zu", writer->passes + writer->others > 1 ? ",\n" : "",
            table_enter(&writer->cases, case_of(result))->index, server->index, client->index,
            outcome->index);
    const cJSON *metrics = json_get(result, "metrics");
    put_speed(writer->out,
              speed_from_json(metrics).is_latency ? 0 : speed_from_json(metrics).value);
    put_speed(writer->out, json_int(metrics, "latency_p50_ns", 0));
    put_speed(writer->out, speed_from_json(json_get(result, "baseline")).value);

    bool red = !passed && result_effect(result) != STATUS_SKIP;
    bool room = writer->record_bytes < ROOM_FOR_RECORDS;
    if (writer->small || outcome->records == 0 ||
        (room && (!passed || warned) && outcome->records < RECORDS_OF_OUTCOME) ||
        (room && red && MAX(server->records, client->records) < RECORDS_OF_END)) {
        writer->record_bytes += put_value(writer->out, ",", result);
        outcome->records++;
        server->records += red;
        client->records += red;
    }
    fputc(']', writer->out);
}

static void put_record(const cJSON *record, void *context)
{
    struct writer *writer = context;
    cJSON *brief = cJSON_Duplicate(record, true), *port;
    cJSON_ArrayForEach (port, json_array(brief, "ports"))
        cJSON_DeleteItemFromObjectCaseSensitive(port, "gids");
    put_value(writer->out, writer->records++ ? ",\n" : "", brief);
    cJSON_Delete(brief);
}

static bool put_records(FILE *out, const struct run_summary *summary, const char *key,
                        const char *kind, struct error *error)
{
    fprintf(out, ",\n\"%s\":[", key);
    bool ok = run_summary_replay(summary, kind, put_record, &(struct writer){.out = out}, error);
    fputc(']', out);
    return ok;
}

bool html_put_data(FILE *out, const struct run_summary *summary, struct error *error)
{
    int64_t results = 0;
    for (enum status status = 0; status < STATUSES; status++)
        results += summary->counts[status];
    struct writer writer = {.out = out, .small = results <= SMALL_RUN};
    fputs("{\"rows\":[", out);
    bool ok = run_summary_replay(summary, "result", put_row, &writer, error);
    fprintf(out, "],\n\"left_out\":%" PRId64, writer.left_out);
    put_table(out, "cases", &writer.cases);
    put_table(out, "ends", &writer.ends);
    put_table(out, "outcomes", &writer.outcomes);
    ok = ok && put_records(out, summary, "hosts", "host", error) &&
         put_records(out, summary, "untested", "untested", error);
    fputc('}', out);
    return ok;
}
