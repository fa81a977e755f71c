#include "rdma/applied.h"

#include <inttypes.h>

struct setting applied_class(const struct side *side, int64_t told)
{
    enum {
        ECN_BITS = 3
    };
    return (struct setting){"tos", params_traffic_class(&side->job->params), told, ECN_BITS};
}

void applied_record(struct outcome *outcome, struct setting setting, bool first)
{
    bool differs = setting.told != UNSET && setting.asked != UNSET &&
                   ((setting.told ^ setting.asked) & ~setting.ignored);
    if (!first && (!differs || json_int(outcome->applied, setting.name, UNSET) == setting.told))
        return;

    json_put(outcome->applied, setting.name,
             setting.told == UNSET ? cJSON_CreateNull() : cJSON_CreateNumber((double)setting.told));
    if (differs)
        json_push_text(outcome->warnings, "%s was set to %" PRId64 ", but %" PRId64 " was applied",
                       setting.name, setting.asked, setting.told);
}
