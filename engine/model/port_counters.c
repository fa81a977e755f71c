#include "model/port_counters.h"

#include <sys/param.h>

static const struct {
    const char *name;
    int bits;
    bool is_of_cable;
} rows[PORT_COUNTERS] = {
    [PORT_SYMBOL_ERRORS] = {"SymbolErrorCounter", 16, true},
    [PORT_LINK_RECOVERIES] = {"LinkErrorRecoveryCounter", 8, true},
    [PORT_LINK_DOWNED] = {"LinkDownedCounter", 8, true},
    [PORT_RCV_ERRORS] = {"PortRcvErrors", 16, true},
    [PORT_RCV_REMOTE_PHYSICAL_ERRORS] = {"PortRcvRemotePhysicalErrors", 16, false},
    [PORT_RCV_SWITCH_RELAY_ERRORS] = {"PortRcvSwitchRelayErrors", 16, false},
    [PORT_XMIT_DISCARDS] = {"PortXmitDiscards", 16, false},
    [PORT_XMIT_CONSTRAINT_ERRORS] = {"PortXmitConstraintErrors", 8, false},
    [PORT_RCV_CONSTRAINT_ERRORS] = {"PortRcvConstraintErrors", 8, false},
    [PORT_LOCAL_LINK_INTEGRITY_ERRORS] = {"LocalLinkIntegrityErrors", 4, true},
    [PORT_EXCESSIVE_BUFFER_OVERRUNS] = {"ExcessiveBufferOverrunErrors", 4, true},
    [PORT_VL15_DROPPED] = {"VL15Dropped", 16, false},
};

const char *port_counter_name(enum port_counter counter)
{
    return rows[counter].name;
}

bool port_counter_is_of_cable(enum port_counter counter)
{
    return rows[counter].is_of_cable;
}

bool port_counter_is_stuck(const struct port_counters *counters, enum port_counter counter)
{
    return counters->was_read && !counters->are_extended &&
           counters->values[counter] == (INT64_C(1) << rows[counter].bits) - 1;
}

cJSON *port_counters_to_json(const struct port_counters *counters)
{
    cJSON *json = counters->was_read ? cJSON_CreateObject() : cJSON_CreateNull();
    for (enum port_counter counter = 0; counter < PORT_COUNTERS; counter++)
        if (counters->values[counter])
            json_add_int(json, rows[counter].name, counters->values[counter]);
    if (counters->has_sent)
        json_add_int(json, "PortXmitData", counters->sent);
    if (counters->are_extended)
        json_put_flag(json, "extended", true);
    return json;
}

struct port_counters port_counters_from_json(const cJSON *json)
{
    struct port_counters counters = {cJSON_IsObject(json), json_flag(json, "extended"),
                                     json_get(json, "PortXmitData") != NULL,
                                     .sent = MAX(json_int(json, "PortXmitData", 0), 0)};
    for (enum port_counter counter = 0; counter < PORT_COUNTERS; counter++)
        counters.values[counter] = MAX(json_int(json, rows[counter].name, 0), 0);
    return counters;
}
