#include "model/link_end.h"

#include <ctype.h>

void link_end_to_json(const struct link_end *end, cJSON *json)
{
    struct address_text address = address_show(&end->address);
    json_add_known(json, "address", address_is_empty(&end->address) ? "" : address.text);
    json_add_known(json, "guid", end->guid);
    json_add_known(json, "name", end->name);
    json_add_known(json, "port", end->port);
    if (!address_is_empty(&end->switch_address))
        json_add_known(json, "switch_address", address_show(&end->switch_address).text);
}

struct link_end link_end_from_json(const cJSON *json)
{
    struct link_end end = {address_parse(json_text(json, "address")),
                           .switch_address = address_parse(json_text(json, "switch_address"))};
    JSON_COPY_TEXT(end.guid, json, "guid");
    JSON_COPY_TEXT(end.name, json, "name");
    JSON_COPY_TEXT(end.port, json, "port");
    return end;
}

struct phrase link_end_label(const struct link_end *end)
{
    struct phrase label = {"an unknown switch"};
    struct address_text address = address_show(&end->address);
    bool has_address = !address_is_empty(&end->address);
    const char *name = *end->name ? end->name : end->guid;
    if (*name && has_address && !*end->port)
        snprintf(label.text, sizeof(label.text), "%s (%s)", name, address.text);
    else if (*name || has_address)
        snprintf(label.text, sizeof(label.text), "%s%s%s", *name ? name : address.text,
                 !*end->port                                        ? ""
                 : *end->guid && isdigit((unsigned char)*end->port) ? " port "
                                                                    : " ",
                 end->port);
    else if (!address_is_empty(&end->switch_address))
        snprintf(label.text, sizeof(label.text), "the switch that has %s",
                 address_show(&end->switch_address).text);
    return label;
}
