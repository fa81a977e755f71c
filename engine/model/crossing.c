#include "model/crossing.h"

void crossing_to_json(const struct crossing *crossing, cJSON *json)
{
    json_put_int(json, "classed_sent", CLASSED_DATAGRAMS);
    json_put_int(json, "classed_arrived", crossing->classed);
    json_put_int(json, "plain_sent", PLAIN_DATAGRAMS);
    json_put_int(json, "plain_arrived", crossing->plain);
    json_put_int(json, "delay_ns", crossing->delay);
    if (crossing->dscp >= 0)
        json_put_int(json, "arrived_dscp", crossing->dscp);
    if (crossing->largest) {
        json_put_int(json, "largest_sent_bytes", crossing->largest);
        json_put_int(json, "overhead_bytes", crossing->overhead);
    }
    if (crossing->limit)
        json_put_int(json, "limit_bytes", crossing->limit);
    if (*crossing->leaves_by) {
        json_put_text(json, "leaves_by", crossing->leaves_by);
        json_put_flag(json, "by_gateway", crossing->by_gateway);
    }
    if (*crossing->arrives_at)
        json_put_text(json, "arrives_at", crossing->arrives_at);
}

struct crossing crossing_from_json(const cJSON *json)
{
    struct crossing crossing = {
        .classed = (uint8_t)json_int(json, "classed_arrived", 0),
        .plain = (uint8_t)json_int(json, "plain_arrived", 0),
        .dscp = (int8_t)json_int(json, "arrived_dscp", -1),
        .delay = json_int(json, "delay_ns", 0) & INT64_MAX >> 1,
        .largest = (uint16_t)json_int(json, "largest_sent_bytes", 0),
        .limit = (uint16_t)json_int(json, "limit_bytes", 0),
        .overhead = (uint8_t)json_int(json, "overhead_bytes", 0),
        .by_gateway = json_flag(json, "by_gateway"),
    };
    JSON_COPY_TEXT(crossing.leaves_by, json, "leaves_by");
    JSON_COPY_TEXT(crossing.arrives_at, json, "arrives_at");
    return crossing;
}
