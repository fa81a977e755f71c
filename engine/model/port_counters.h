/* One reading of the error counters of a port in an InfiniBand subnet. */
#pragma once

#include "base/json.h"

/* Those of PortCounters, in its order. */
enum port_counter {
    PORT_SYMBOL_ERRORS,
    PORT_LINK_RECOVERIES,
    PORT_LINK_DOWNED,
    PORT_RCV_ERRORS,
    PORT_RCV_REMOTE_PHYSICAL_ERRORS,
    PORT_RCV_SWITCH_RELAY_ERRORS,
    PORT_XMIT_DISCARDS,
    PORT_XMIT_CONSTRAINT_ERRORS,
    PORT_RCV_CONSTRAINT_ERRORS,
    PORT_LOCAL_LINK_INTEGRITY_ERRORS,
    PORT_EXCESSIVE_BUFFER_OVERRUNS,
    PORT_VL15_DROPPED,
    PORT_COUNTERS
};

struct port_counters {
    bool was_read;
    bool are_extended; /* they have 64 bits, and never stick */
    bool has_sent;
    int64_t values[PORT_COUNTERS];
    int64_t sent; /* PortXmitData, in words of four bytes */
};

/* As perfquery and ibqueryerrors print it: "SymbolErrorCounter". */
const char *port_counter_name(enum port_counter counter);
/* Whether it tells of the port's own cable. The others tell of congestion, of routes and
 * partitions, or of packets that were damaged before they reached the cable. */
bool port_counter_is_of_cable(enum port_counter counter);
/* Whether it has reached its maximum, and so counts no more until it is cleared. */
bool port_counter_is_stuck(const struct port_counters *counters, enum port_counter counter);

/* An object without the counters that are zero; null if they were not read. */
cJSON *port_counters_to_json(const struct port_counters *counters) NEVER_NULL;
struct port_counters port_counters_from_json(const cJSON *json);
