#include "rdma/applied.h"

#include <inttypes.h>

struct read_back applied_class(const struct side *side, int64_t reported)
{
    enum {
        ECN_BITS = 3
    };
    return (struct read_back){APPLIED_TOS, params_traffic_class(&side->job->params), reported,
                              ECN_BITS};
}

void applied_record(struct outcome *outcome, struct read_back setting, bool first)
{
    bool differs = setting.reported != UNSET && setting.asked != UNSET &&
                   ((setting.reported ^ setting.asked) & ~setting.ignored);
    if (!first && (!differs || applied_get(&outcome->applied, setting.id) == setting.reported))
        return;

    applied_set(&outcome->applied, setting.id, setting.reported);
    if (differs)
        text_list_add(&outcome->warnings, "%s was set to %" PRId64 ", but %" PRId64 " was applied",
                      applied_name(setting.id), setting.asked, setting.reported);
}
