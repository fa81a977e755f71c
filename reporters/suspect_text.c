#include "reporters/suspect_text.h"

struct suspect_name suspect_name(const struct stored_suspect *suspect)
{
    struct suspect_name name;
    if (suspect->kind == STORED_SUSPECT_PAIR)
        snprintf(name.text, sizeof(name.text), "between %s and %s",
                 stored_port_label(&suspect->between[0]).text,
                 stored_port_label(&suspect->between[1]).text);
    else if (suspect->kind == STORED_SUSPECT_RAIL)
        snprintf(name.text, sizeof(name.text), "the whole rail (%s)", suspect->port.rail);
    else
        snprintf(name.text, sizeof(name.text), "%s", stored_port_label(&suspect->port).text);
    return name;
}

struct label suspect_causes(const struct stored_suspect *suspect)
{
    struct error list = {0};
    struct label label;
    error_append(&list, "%s", suspect->explanation.cause);
    for (size_t i = 0; i < suspect->other_cause_count; i++)
        error_append(&list, ", %s", suspect->other_causes[i]);
    snprintf(label.text, sizeof(label.text), "%s", list.message);
    return label;
}
