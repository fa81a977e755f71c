#include "model/outcome.h"

void outcome_init(struct outcome *outcome)
{
    *outcome = (struct outcome){
        .applied = cJSON_CreateObject(),
        .counters = cJSON_CreateObject(),
        .metrics = cJSON_CreateObject(),
        .warnings = cJSON_CreateArray(),
    };
}

void outcome_clear(struct outcome *outcome)
{
    cJSON_Delete(outcome->applied);
    cJSON_Delete(outcome->counters);
    cJSON_Delete(outcome->metrics);
    cJSON_Delete(outcome->warnings);
    *outcome = (struct outcome){0};
}

void outcome_to_json(const struct outcome *outcome, cJSON *message)
{
    json_put_error(message, &outcome->error);
    json_put_int(message, "symptom", outcome->symptom);
    json_put_int(message, "sent", outcome->counts.sent);
    json_put_int(message, "received", outcome->counts.received);
    json_put_int(message, "bytes_received", outcome->counts.bytes_received);
    json_put_int(message, "bytes_verified", outcome->counts.bytes_verified);
    json_put_int(message, "connections", outcome->counts.connections);
    json_put_copy(message, "applied", outcome->applied);
    json_put_copy(message, "counters", outcome->counters);
    json_put_copy(message, "metrics", outcome->metrics);
    json_put_copy(message, "warnings", outcome->warnings);
}

static void copy_members(cJSON *to, const cJSON *from)
{
    const cJSON *member;
    cJSON_ArrayForEach (member, from)
        if (member->string)
            json_put_copy(to, member->string, member);
}

void outcome_from_json(struct outcome *outcome, const cJSON *message)
{
    json_error(message, &outcome->error);
    outcome->symptom = (enum symptom)json_int(message, "symptom", SYMPTOM_NONE);
    outcome->counts = (struct traffic_counts){
        .sent = json_int(message, "sent", 0),
        .received = json_int(message, "received", 0),
        .bytes_received = json_int(message, "bytes_received", 0),
        .bytes_verified = json_int(message, "bytes_verified", 0),
        .connections = json_int(message, "connections", 0),
    };
    copy_members(outcome->applied, json_get(message, "applied"));
    copy_members(outcome->counters, json_get(message, "counters"));
    copy_members(outcome->metrics, json_get(message, "metrics"));
    const cJSON *warning;
    cJSON_ArrayForEach (warning, json_array(message, "warnings"))
        json_push_text(outcome->warnings, "%s", json_as_text(warning));
}

void traffic_counts_add(struct traffic_counts *sum, const struct traffic_counts *more)
{
    sum->sent += more->sent;
    sum->received += more->received;
    sum->bytes_received += more->bytes_received;
    sum->bytes_verified += more->bytes_verified;
    sum->connections += more->connections;
}
