#include "controller/run_records.h"

/* Takes the record. */
static void append(struct run_records *records, const char *kind, cJSON *record)
{
    records->unwritable =
        records->unwritable || !journal_append(records->journal, kind, record, records->error);
    cJSON_Delete(record);
}

void run_records_add_host(struct run_records *records, const struct host *host)
{
    append(records, "host", host_to_json(host));
}

void run_records_add_untested(struct run_records *records, const struct endpoint *end,
                              const char *state)
{
    cJSON *json = cJSON_CreateObject();
    endpoint_to_json(end, json);
    json_put_text(json, "state", state);
    append(records, "untested", json);
}

void run_records_add_result(struct run_records *records, const struct result *result)
{
    append(records, "result", result_to_json(result));
    records->totals.results += !records->unwritable;
    records->totals.failed |= result->status == STATUS_FAIL && !result->known_failure;
}

static cJSON *suspect_to_json(const struct suspects *suspects, const struct suspect *suspect)
{
    cJSON *json = cJSON_CreateObject();
    bool confirmed = suspect->kind == SUSPECT_ENDPOINT;
    endpoint_to_json(confirmed ? &suspect->pair.ends[0] : &(struct endpoint){0}, json);
    if (suspect->kind == SUSPECT_PAIR) {
        cJSON *ends = json_put(json, "between", cJSON_CreateArray());
        for (int end = 0; end < ENDS; end++)
            endpoint_to_json(&suspect->pair.ends[end], json_push(ends, cJSON_CreateObject()));
    }
    if (!confirmed || suspect->pair.ends[0].port)
        json_put_text(json, "rail",
                      suspects->rail_names[suspect->pair.indexes[0] % suspects->rail_count]);
    json_put_text(json, "cause", cause_name(suspect->cause));
    cJSON *causes = json_put(json, "causes", cJSON_CreateArray());
    for (enum cause cause = 0; cause < CAUSES; cause++)
        if (suspect->causes.has[cause])
            json_push_text(causes, "%s", cause_name(cause));
    json_put_flag(json, "confirmed", confirmed);
    json_put_int(json, "failures", suspect->failures);
    json_put_text(json, "message", suspect->message);
    json_put_text(json, "advice", suspect->advice);
    return json;
}

void run_records_add_suspects(struct run_records *records, const struct suspects *suspects)
{
    cJSON *json = cJSON_CreateObject(), *list = json_put(json, "list", cJSON_CreateArray());
    for (unsigned kind = SUSPECT_ENDPOINT; kind < SUSPECT_DROPPED; kind++)
        for (size_t i = 0; i < suspects->count; i++)
            if (suspects->list[i].kind == kind)
                json_push(list, suspect_to_json(suspects, &suspects->list[i]));
    append(records, "suspects", json);
}
