#include "reporters/suspect_text.h"

#include <inttypes.h>

struct label record_label(const cJSON *record)
{
    struct label label;
    if (*json_text(record, "device"))
        snprintf(label.text, sizeof(label.text), "%s:%s:%" PRId64, json_text(record, "host"),
                 json_text(record, "device"), json_int(record, "device_port", 0));
    else
        JSON_COPY_TEXT(label.text, record, "host");
    return label;
}

struct suspect_name suspect_name(const cJSON *suspect)
{
    struct suspect_name name;
    const cJSON *ends = json_array(suspect, "between");
    if (ends)
        snprintf(name.text, sizeof(name.text), "between %s and %s",
                 record_label(cJSON_GetArrayItem(ends, 0)).text,
                 record_label(cJSON_GetArrayItem(ends, 1)).text);
    else if (*json_text(suspect, "host"))
        snprintf(name.text, sizeof(name.text), "%s", record_label(suspect).text);
    else
        snprintf(name.text, sizeof(name.text), "the whole rail (%s)", json_text(suspect, "rail"));
    return name;
}

struct label suspect_causes(const cJSON *suspect)
{
    struct error list = {0};
    struct label label;
    const cJSON *cause;
    error_append(&list, "%s", json_text(suspect, "cause"));
    cJSON_ArrayForEach (cause, json_array(suspect, "causes"))
        if (!json_is(suspect, "cause", json_as_text(cause)))
            error_append(&list, ", %s", json_as_text(cause));
    snprintf(label.text, sizeof(label.text), "%s", list.message);
    return label;
}
