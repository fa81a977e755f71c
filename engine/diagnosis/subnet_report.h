/* Adds what is wrong at a port of an InfiniBand subnet to a topology's findings. */
#pragma once

#include "diagnosis/topology_json.h"
#include "diagnosis/topology_subnets.h"

/* Which findings are problems. The others are notes. */
enum subnet_scope {
    SUBNET_JUDGES_NOTHING,
    /* Those of the map's own cables. On a shared cluster, the rest is others' business. */
    SUBNET_JUDGES_OWN,
    SUBNET_JUDGES_ALL
};

struct subnet_report {
    const struct topology *topology;
    const struct subnet_map *map;
    enum subnet_scope scope;
    cJSON *json; /* of topology_to_json() */
};

/* "leaf1 port 53 <-> spine3 port 1"; or just the port, if it has no peer. */
struct phrase subnet_cable_label(const struct topology *topology, const struct subnet_map *map,
                                 int port);
/* "KIND/leaf1 port 53+spine3 port 1", for --known-failures. The caller frees it. */
char *subnet_cable_id(const struct topology *topology, const struct subnet_map *map, int port,
                      const char *kind) NEVER_NULL;
/* The message gets the cable's label in front. A problem gets an id of that `kind`; with NULL, it
 * is a note. */
void subnet_report_cable(const struct subnet_report *report, int port, const char *kind,
                         const struct error *finding);
/* For one that is about no single cable. */
void subnet_report_whole(const struct subnet_report *report, enum severity severity,
                         const struct error *finding);
