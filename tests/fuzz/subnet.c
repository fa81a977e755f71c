/* A saved topology of InfiniBand, and all that is worked out from it. */
#include <string.h>

#include "diagnosis/cabling.h"
#include "diagnosis/subnet_findings.h"
#include "diagnosis/uplinks.h"
#include "fuzz.h"
#include "model/subnet_json.h"
#include "plan/topology_file.h"

static void check_stored_form(const struct subnet *subnet)
{
    struct subnet copy;
    cJSON *json = subnet_to_json(subnet);
    char *text = json_print(json);
    cJSON *stored = json_parse(text, strlen(text));
    REQUIRE(subnet_from_json(&copy, stored, &(struct error){0}));
    REQUIRE(copy.port_count == subnet->port_count);
    for (size_t port = 0; port < subnet->port_count; port++)
        REQUIRE(copy.ports[port].peer == subnet->ports[port].peer);
    subnet_clear(&copy);
    cJSON_Delete(stored);
    cJSON_Delete(json);
    free(text);
}

static void judge(const struct saved_subnets *saved, const struct cable_plan *plan)
{
    struct topology topology;
    struct cabling cabling = {0};
    topology_init(&topology, NULL, 0, 0);
    for (size_t i = 0; i < saved->count; i++) {
        check_stored_form(&saved->list[i]);
        topology_add_subnet(&topology, &saved->list[i]);
    }
    cJSON *json = topology_to_json(&topology, SEVERITY_PROBLEM);
    bool *none = xcalloc(topology.switch_count + 1, sizeof(bool));
    free(uplinks_find_missing(&topology).list);
    cabling_check(&cabling, plan, &topology, (struct cabling_scope){none, none, true});
    subnet_findings_add(&topology, SUBNET_JUDGES_ALL, cabling.ports_are_planned, json);
    cabling_to_json(&cabling, json);
    cabling_clear(&cabling);
    free(none);
    cJSON_Delete(json);
    topology_clear(&topology);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct saved_subnets saved = {0};
    struct cable_plan plan = {0};
    struct input_errors errors = {0};
    topology_file_read(&saved, (const char *)data, size, &errors);
    REQUIRE(errors.count || saved.count);
    if (!errors.count) {
        topology_file_read_plan(&plan, (const char *)data, size, &errors);
        judge(&saved, &plan);
    }
    input_errors_clear(&errors);
    cable_plan_clear(&plan);
    saved_subnets_clear(&saved);
    return 0;
}
