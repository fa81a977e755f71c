/* What the error counters of a subnet's switch ports have counted during a run. */
#pragma once

#include "diagnosis/subnet_report.h"
#include "diagnosis/suspects.h"

struct counted_port {
    struct port_counters last; /* the last that were read */
    int64_t moved[PORT_COUNTERS];
    int bad_readings; /* in which it had counted errors of its cable, other than a link that went
                         down */
    const char *first_case;       /* after which it had counted any; borrowed */
    bool lacks_start;             /* the first reading missed it */
    bool was_cleared, was_missed; /* before some reading; in the last one */
};

struct switch_errors {
    const struct subnet_map *map;
    struct counted_port *ports; /* by place */
};

/* Whether the port's counters are to be read. */
bool switch_errors_watch(const struct subnet_map *map, int port);
/* It starts from the counters that the subnet has. */
void switch_errors_init(struct switch_errors *errors, const struct subnet_map *map);
void switch_errors_clear(struct switch_errors *errors);
/* Takes the subnet's counters as they are after that case. False if none has moved. */
bool switch_errors_update(struct switch_errors *errors, const char *case_name);

/* For a port from which a cable starts: whether either end has counted errors of the cable itself.
 */
bool switch_errors_blame_cable(const struct switch_errors *errors, int port);
/* Adds such a cable, if it is between switches or a port's of the topology's hosts. */
void switch_errors_add_suspect(const struct switch_errors *errors, const struct topology *topology,
                               int port, struct suspects *suspects);
/* Adds a finding for each cable at which any counter has moved. */
void switch_errors_report(const struct switch_errors *errors, const struct topology *topology,
                          cJSON *json);

/* The ports of the topology's own cables where errors may have gone uncounted. */
struct switch_blindness {
    struct blind_ports stuck, cleared, unread;
};

struct switch_blindness switch_errors_find_blindness(const struct switch_errors *errors);
