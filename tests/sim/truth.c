#include "sim/truth.h"

#include <errno.h>
#include <string.h>

#include "sim/clock.h"
#include "sim/fault.h"

static void put_nodes(cJSON *json, const char *key, const struct sim_world *world,
                      const bool *chosen)
{
    cJSON *names = json_put(json, key, cJSON_CreateArray());
    for (size_t i = 0; chosen && i < world->node_count; i++)
        if (chosen[i])
            json_push_text(names, "%s", world->nodes[i]->name);
}

static cJSON *describe(const struct sim_world *world, const struct sim_fault *fault)
{
    cJSON *json = cJSON_CreateObject();
    json_put_text(json, "fault", sim_fault_name(fault->kind));
    json_put_flag(json, "struck", fault->struck);
    put_nodes(json, "at", world, fault->at);
    put_nodes(json, "from", world, fault->from);
    put_nodes(json, "to", world, fault->to);
    cJSON *links = json_put(json, "links", cJSON_CreateArray());
    for (size_t i = 0; fault->links && i < world->link_count; i++) {
        if (!fault->links[i])
            continue;
        cJSON *ends = json_push(links, cJSON_CreateArray());
        json_push_text(ends, "%s", world->links[i]->hops->from->name);
        json_push_text(ends, "%s", world->links[i]->hops->to->name);
    }
    return json;
}

static void write_truth(FILE *out, const struct sim_world *world)
{
    cJSON *truth = cJSON_CreateObject(), *faults = json_put(truth, "faults", cJSON_CreateArray());
    json_put_int(truth, "simulated_ns", sim_now());
    for (size_t i = 0; i < world->fault_count; i++)
        json_push(faults, describe(world, world->faults[i]));
    char *text = json_print(truth);
    fprintf(out, "%s\n", text);
    free(text);
    cJSON_Delete(truth);
}

bool sim_truth_write(struct sim_world *world, const char *path, struct error *error)
{
    FILE *out = fopen(path, "we");
    if (out)
        write_truth(out, world);
    return (out && fclose(out) == 0) || FAIL(error, "cannot write %s: %s", path, strerror(errno));
}
