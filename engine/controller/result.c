#include "controller/result.h"

static void put_text_or_null(cJSON *object, const char *key, const char *text)
{
    json_put(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static cJSON *endpoint_of(const struct testimony *testimony, int side)
{
    const struct port *port = testimony->end.port;
    cJSON *endpoint = cJSON_CreateObject();
    json_put_text(endpoint, "role", side_name(side));
    json_put_text(endpoint, "host", testimony->end.host->name);
    put_text_or_null(endpoint, "device", port ? port->device : NULL);
    json_put(endpoint, "device_port", port ? cJSON_CreateNumber(port->number) : cJSON_CreateNull());
    json_put_copy(endpoint, "applied", testimony->outcome.applied);
    json_put_copy(endpoint, "counters", testimony->outcome.counters);
    return endpoint;
}

static cJSON *warnings_of(const struct trial *trial, bool loopback)
{
    const struct testimony *sides = trial->evidence.sides;
    cJSON *warnings = cJSON_Duplicate(trial->warnings, true);
    if (loopback && sides[0].end.host != sides[1].end.host)
        json_push_text(warnings, "%s and %s are one device, so no traffic crosses the fabric",
                       endpoint_label(&sides[0].end).text, endpoint_label(&sides[1].end).text);
    for (int side = 0; side < trial->evidence.side_count; side++) {
        const cJSON *warning;
        cJSON_ArrayForEach (warning, sides[side].outcome.warnings)
            json_push_text(warnings, "%s: %s", evidence_label(&trial->evidence, side).text,
                           json_as_text(warning));
    }
    return warnings;
}

static cJSON *metrics_of(const struct evidence *evidence)
{
    struct tally total = evidence_total(evidence);
    cJSON *metrics = cJSON_CreateObject();
    json_put_int(metrics, "messages", total.received);
    json_put_int(metrics, "bytes", total.bytes_received);
    json_put_int(metrics, "bytes_verified", total.bytes_verified);
    /* Of a case that was cut short, nobody knows what was still on its way. */
    int64_t lost = evidence_lost(evidence);
    json_put(metrics, "lost",
             lost == UNSET ? cJSON_CreateNull() : cJSON_CreateNumber((double)lost));
    json_put_int(metrics, "connections", evidence->sides[SIDE_SERVER].outcome.tally.connections);
    const cJSON *metric;
    cJSON_ArrayForEach (metric, evidence_metrics(evidence))
        json_put_copy(metrics, metric->string, metric);
    return metrics;
}

static void put_verdict(cJSON *result, const struct evidence *evidence)
{
    struct error error;
    bool passed = verdict_decide(evidence, &error);
    enum status status = passed ? STATUS_PASS : cause_status(error.cause);
    if (status == STATUS_SKIP && evidence->params->value[PARAM_REQUIRED]) {
        status = STATUS_FAIL;
        error_append(&error, "; the case is required");
    }
    json_put_text(result, "status", status_name(status));
    put_text_or_null(result, "cause", passed ? NULL : cause_name(error.cause));
    put_text_or_null(result, "message", passed ? NULL : error.message);
    put_text_or_null(result, "advice", passed ? NULL : cause_advice(error.cause));
}

cJSON *result_of(const struct trial *trial, const char *reproduce)
{
    const struct evidence *evidence = &trial->evidence;
    bool loopback = endpoints_share_device(&evidence->sides[0].end, &evidence->sides[1].end);
    cJSON *result = cJSON_CreateObject();
    json_put_text(result, "id", trial->id);
    json_put_text(result, "scenario", trial->test_case->scenario);
    json_put_text(result, "name", trial->test_case->name);
    json_put_text(result, "test", trial->test_case->test->name);
    json_put(result, "params", params_to_json(evidence->params));
    json_put_text(result, "path",
                  evidence->shape.setup == SETUP_KERNEL ? "kernel"
                  : loopback                            ? "loopback"
                                                        : "fabric");
    cJSON *endpoints = json_put(result, "endpoints", cJSON_CreateArray());
    for (int side = 0; side < evidence->side_count; side++)
        json_push(endpoints, endpoint_of(&evidence->sides[side], side));
    put_verdict(result, evidence);
    json_put_text(result, "reproduce", reproduce);
    json_put(result, "warnings", warnings_of(trial, loopback));
    json_put(result, "metrics", metrics_of(evidence));
    json_put_int(result, "duration_ns", trial->duration);
    return result;
}
