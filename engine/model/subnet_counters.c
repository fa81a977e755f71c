#include "model/subnet_counters.h"

#include "base/alloc.h"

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

void subnet_counters_init(struct subnet_counters *counters, const struct subnet *subnet)
{
    *counters = (struct subnet_counters){xcalloc(subnet->port_count, sizeof(*counters->of)),
                                         subnet->port_count};
}

void subnet_counters_clear(struct subnet_counters *counters)
{
    free(counters->of);
    *counters = (struct subnet_counters){0};
}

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
           counters->values[counter] == (1U << rows[counter].bits) - 1;
}
