#include "model/hop_probe.h"

#include <limits.h>
#include <sys/param.h>

#include "model/flow_labels.h"

enum {
    HASTE = 5
};

static int bounded(const cJSON *object, const char *key, int most)
{
    return (int)MIN(MAX(json_int(object, key, 0), 0), most);
}

struct hop_timing hop_request_timing(const struct hop_request *request)
{
    int64_t gap = HOP_PROBE_INTERVAL / (request->target_count ? request->target_count : 1);
    if (request->at_once)
        return (struct hop_timing){request->offset / HASTE, gap / HASTE, HOP_PROBE_INTERVAL};
    return (struct hop_timing){HOP_PROBE_INTERVAL + request->offset, gap, HOP_PROBE_INTERVAL / 2};
}

void hop_request_to_json(const struct hop_request *request, cJSON *message)
{
    if (!request->target_count)
        return;
    cJSON *json = json_add(message, "hops", cJSON_CreateObject());
    json_add_int(json, "count", request->count);
    json_put_flag(json, "full_size", request->full_size);
    json_put_flag(json, "label_in_header", request->label_in_header);
    json_add_int(json, "train", request->train);
    json_add_int(json, "late_after_ns", request->late_after);
    json_put_flag(json, "at_once", request->at_once);
    json_add_int(json, "offset_ns", request->offset);
    cJSON *targets = json_add(json, "targets", cJSON_CreateArray());
    for (int i = 0; i < request->target_count; i++) {
        cJSON *target = json_push(targets, cJSON_CreateObject());
        json_add_int(target, "label", request->targets[i].label);
        json_add_int(target, "ttl", request->targets[i].ttl);
    }
}

struct hop_request hop_request_from_json(const cJSON *message)
{
    const cJSON *json = json_get(message, "hops"), *target;
    struct hop_request request = {.count = bounded(json, "count", MOST_HOP_PROBES),
                                  .full_size = json_flag(json, "full_size"),
                                  .at_once = json_flag(json, "at_once"),
                                  .label_in_header = json_flag(json, "label_in_header"),
                                  .train = bounded(json, "train", LONGEST_TRAIN),
                                  .late_after = json_int(json, "late_after_ns", 0),
                                  .offset = bounded(json, "offset_ns", HOP_PROBE_INTERVAL)};
    cJSON_ArrayForEach (target, json_array(json, "targets"))
        if (request.target_count < MOST_HOP_TARGETS)
            request.targets[request.target_count++] =
                (struct hop_target){(uint16_t)bounded(target, "label", LAST_FLOW_LABEL),
                                    (uint8_t)bounded(target, "ttl", UINT8_MAX)};
    return request;
}

void hop_reports_to_json(const struct hop_reports *reports, cJSON *message)
{
    cJSON *list = reports->count ? json_add(message, "hops", cJSON_CreateArray()) : NULL;
    for (const struct hop_report *each = reports->of; each < reports->of + reports->count; each++) {
        cJSON *json = json_push(list, cJSON_CreateObject());
        json_add_int(json, "sent", each->sent);
        json_add_int(json, "answered", each->answered);
        json_add_int(json, "altered", each->altered);
        json_add_int(json, "remarked", each->remarked);
        json_add_int(json, "timed", each->timed);
        json_add_int(json, "late", each->late);
        json_add_int(json, "fastest_ns", each->fastest);
    }
}

struct hop_reports hop_reports_from_json(const cJSON *message)
{
    struct hop_reports reports = {0};
    const cJSON *json;
    cJSON_ArrayForEach (json, json_array(message, "hops")) {
        if (reports.count == MOST_HOP_TARGETS)
            break;
        struct hop_report *report = &reports.of[reports.count++];
        report->sent = bounded(json, "sent", MOST_HOP_PROBES);
        report->answered = bounded(json, "answered", report->sent);
        report->altered = bounded(json, "altered", report->answered);
        report->remarked = bounded(json, "remarked", report->answered);
        report->timed = bounded(json, "timed", report->answered);
        report->late = bounded(json, "late", report->timed);
        report->fastest = bounded(json, "fastest_ns", INT_MAX);
    }
    return reports;
}
