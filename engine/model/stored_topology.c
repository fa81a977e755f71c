#include "model/stored_topology.h"

/* A finding is a problem unless it says that it is not, so that a damaged one cannot give a pass.
 */
static void read_findings(struct stored_topology *topology, const cJSON *json, bool problems)
{
    const cJSON *each;
    cJSON_ArrayForEach (each, json_array(json, "findings"))
        if (problems != json_is(each, "severity", "note"))
            *APPEND(topology->findings, topology->finding_count) =
                (struct stored_finding){{json_text(each, "cause"), json_text(each, "message"),
                                         .advice = json_text(each, "advice")},
                                        json_get(each, "link"),
                                        json_text(each, "host"),
                                        json_text(each, "device"),
                                        json_int(each, "device_port", 0),
                                        problems};
}

void stored_topology_read(struct stored_topology *topology, const cJSON *json)
{
    const cJSON *cabling = json_get(json, "cabling");
    stored_topology_clear(topology);
    read_findings(topology, json, true);
    topology->problem_count = topology->finding_count;
    read_findings(topology, json, false);
    topology->cabling = (struct stored_cabling){
        json_int(cabling, "cables", 0), json_int(cabling, "as_planned", 0),
        json_int(cabling, "ports_not_checked", 0), json_int(cabling, "miscabled", 0),
        json_int(cabling, "not_checked", 0)};
}

void stored_topology_clear(struct stored_topology *topology)
{
    free(topology->findings);
    *topology = (struct stored_topology){0};
}
