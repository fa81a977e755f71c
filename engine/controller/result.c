#include "controller/result.h"

#include "diagnosis/verdict.h"
#include "model/speed.h"

static void put_text_or_null(cJSON *object, const char *key, const char *text)
{
    json_put(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static cJSON *endpoint_of(const struct side_report *side_report, int side)
{
    cJSON *endpoint = cJSON_CreateObject();
    json_put_text(endpoint, "role", side_name(side));
    endpoint_to_json(&side_report->end, endpoint);
    json_put(endpoint, "applied",
             readings_to_json(side_report->outcome.applied.of, APPLIED_SETTINGS, applied_name));
    json_put(endpoint, "counters",
             readings_to_json(side_report->outcome.counters.of, COUNTERS, counter_name));
    return endpoint;
}

static cJSON *warnings_of(const struct pair_run *pair_run, bool loopback)
{
    const struct side_report *sides = pair_run->own.evidence.sides;
    struct text_list list = {0}, *warnings = &list;
    text_list_add_all(warnings, &pair_run->warnings);
    if (loopback && sides[0].end.host != sides[1].end.host)
        text_list_add(warnings, "%s and %s are one device, so no traffic crosses the fabric",
                      endpoint_label(&sides[0].end).text, endpoint_label(&sides[1].end).text);
    for (int side = 0; side < pair_run->own.evidence.side_count; side++) {
        for (size_t i = 0; i < sides[side].outcome.warnings.count; i++)
            text_list_add(warnings, "%s: %s", evidence_label(&pair_run->own.evidence, side).text,
                          sides[side].outcome.warnings.items[i]);
    }
    verdict_warn(&pair_run->own.evidence, warnings);
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < list.count; i++)
        json_push_text(array, "%s", list.items[i]);
    text_list_clear(&list);
    return array;
}

static void put_count(cJSON *object, const char *key, int64_t count)
{
    json_put(object, key, count == UNSET ? cJSON_CreateNull() : cJSON_CreateNumber((double)count));
}

static cJSON *probes_of(const struct probe_records *probes)
{
    static const char *const names[PROBES] = {"rdma", "ip", "cm"};
    cJSON *array = cJSON_CreateArray();
    for (enum probe probe = 0; probe < PROBES; probe++) {
        const struct probe_record *record = &probes->of[probe];
        if (!record->made)
            continue;
        cJSON *json = json_push(array, cJSON_CreateObject());
        json_put_text(json, "probe", names[probe]);
        json_put_flag(json, "reused", record->reused);
        json_put_int(json, "duration_ns", record->duration);
        put_text_or_null(json, "failure", record->cause ? record->message : NULL);
        for (int end = 0; end < ENDS && !record->cause && probe != PROBE_CM; end++)
            probe_result_to_json(&record->from[end],
                                 json_put(json, end == SIDE_SERVER ? "from_server" : "from_client",
                                          cJSON_CreateObject()));
    }
    return array;
}

static cJSON *metrics_of(const struct evidence *evidence)
{
    struct traffic_counts total = evidence_total(evidence);
    cJSON *metrics = cJSON_CreateObject();
    /* What a stock program has received is known only as what was sent to it. */
    int64_t sent = evidence->stock ? total.sent : 0;
    int64_t size = total.received ? total.bytes_received / total.received
                                  : evidence->params->value[PARAM_SIZE];
    json_put_int(metrics, "messages", total.received + sent);
    json_put_int(metrics, "bytes", total.bytes_received + sent * size);
    json_put_int(metrics, "bytes_verified", total.bytes_verified);
    /* Of a case that was cut short, nobody knows what was still on its way. */
    put_count(metrics, "lost", evidence_lost(evidence));
    put_count(metrics, "retransmits", evidence_retransmits(evidence));
    put_count(metrics, "link_errors", evidence_link_errors(evidence));
    json_put_int(metrics, "connections",
                 evidence->sides[evidence->own_side].outcome.counts.connections);
    const struct reading *timed = evidence_metrics(evidence)->of;
    for (size_t id = 0; id < METRICS; id++)
        if (reading_is_taken(timed[id]))
            put_count(metrics, metric_name(id), reading_value(timed[id]));
    return metrics;
}

void result_put_status(cJSON *result, enum status status, const struct error *error)
{
    bool passed = status == STATUS_PASS;
    json_put_text(result, "status", status_name(status));
    put_text_or_null(result, "cause", passed ? NULL : cause_name(error->cause));
    put_text_or_null(result, "message", passed ? NULL : error->message);
    put_text_or_null(result, "advice", passed ? NULL : error_advice(error));
}

static void put_verdict(cJSON *result, const struct evidence *evidence)
{
    struct error error;
    bool passed = verdict_decide(evidence, &error);
    enum status status = passed ? STATUS_PASS : cause_status(error.cause);
    if (status == STATUS_SKIP &&
        (evidence->params->value[PARAM_REQUIRED] || evidence->references.passed_in_baseline)) {
        status = STATUS_FAIL;
        error_append(&error, evidence->params->value[PARAM_REQUIRED]
                                 ? "; the case is required"
                                 : "; it passed in the baseline");
    }
    result_put_status(result, status, &error);
    if (passed && error.cause) {
        cJSON *expected = json_put(result, "expected_failure", cJSON_CreateObject());
        json_put_text(expected, "cause", cause_name(error.cause));
        json_put_text(expected, "message", error.message);
    }
}

cJSON *result_of(const struct pair_run *pair_run)
{
    const struct evidence *evidence = &pair_run->own.evidence;
    bool loopback = evidence_is_loopback(evidence);
    cJSON *result = cJSON_CreateObject();
    json_put_text(result, "id", pair_run->id);
    json_put_text(result, "scenario", pair_run->test_case->scenario);
    json_put_text(result, "name", pair_run->test_case->name);
    json_put_text(result, "test", pair_run->test_case->test->name);
    json_put(result, "params", params_to_json(evidence->params));
    json_put_text(result, "path",
                  evidence->shape.setup == SETUP_KERNEL ? "kernel"
                  : loopback                            ? "loopback"
                                                        : "fabric");
    cJSON *endpoints = json_put(result, "endpoints", cJSON_CreateArray());
    for (int side = 0; side < evidence->side_count; side++)
        json_push(endpoints, endpoint_of(&evidence->sides[side], side));
    put_verdict(result, evidence);
    json_put(result, "warnings", warnings_of(pair_run, loopback));
    json_put(result, "metrics", metrics_of(evidence));
    const struct references *references = &evidence->references;
    if (references->passed_in_baseline)
        speed_to_json(
            (struct speed){references->baseline > 0 ? references->baseline : UNSET,
                           !(pair_run->test_case->test->traffic->measures & MEASURES_BANDWIDTH)},
            json_put(result, "baseline", cJSON_CreateObject()));
    json_put(result, "probes", probes_of(&evidence->probes));
    json_put_int(result, "duration_ns", pair_run->duration);
    return result;
}
