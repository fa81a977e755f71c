#include "controller/run_blame.h"

#include "controller/suspect_details.h"
#include "diagnosis/suspect_lists.h"

/* The journal has the suspects anew after each case that changes them. */
enum {
    MOST_WITH_RETESTS = 32,
    MOST_RETESTED_PAIRS = 32
};

void run_blame_open(struct run_state *run)
{
    const struct rails *rails = run->config->rails;
    run->endpoint_count = rails->count * rails->host_count;
    run->endpoints = xcalloc(run->endpoint_count, sizeof(*run->endpoints));
    for (size_t index = 0; index < run->endpoint_count; index++)
        run->endpoints[index] = *rails_endpoint(rails, index);
    topology_init(&run->topology, run->endpoints, run->endpoint_count, rails->count);
    fault_isolation_init(&run->isolation, run->endpoints, run->endpoint_count, rails->count);
    run->isolation.topology = &run->topology;
}

void run_blame_close(struct run_state *run)
{
    fault_isolation_clear(&run->isolation);
    topology_clear(&run->topology);
    free(run->endpoints);
}

static void push_ports(const struct topology *topology, const struct endpoint_set *set, cJSON *list)
{
    for (size_t i = 0; i < set->count; i++) {
        cJSON *port = json_push(list, cJSON_CreateObject());
        endpoint_to_json(&topology->endpoints[set->indexes[i]], port);
        suspect_details_put_location(topology, set->indexes[i], port);
    }
}

static void put_switch(const struct run_state *run, const struct suspect *suspect, cJSON *json)
{
    const struct link_findings *findings = &run->isolation.links;
    cJSON *own = json_put(json, "switch", cJSON_CreateObject()),
          *links = json_put(json, "links", cJSON_CreateArray());
    if (suspect->planned_switch) {
        json_put_text(own, "name", suspect->planned_switch);
        json_put(own, "guid", cJSON_CreateNull());
        json_put(own, "address", cJSON_CreateNull());
        return;
    }
    topology_switch_to_json(&run->topology, suspect->part, own);
    const struct fabric_switch *node = &run->topology.switches[suspect->part];
    for (int i = 0; i < node->link_count; i++)
        for (size_t at = 0; at < findings->count; at++)
            if (link_cable(findings->list[at].link) == link_cable(node->links[i])) {
                topology_link_to_json(&run->topology, findings->list[at].link,
                                      json_push(links, cJSON_CreateObject()));
                break;
            }
}

static void put_place(const struct run_state *run, const struct suspects *suspects,
                      const struct suspect *suspect, cJSON *json)
{
    const struct rails *rails = run->config->rails;
    const struct endpoint *first = &suspects->endpoints[suspect->sets[0].indexes[0]];
    /* A host without RDMA has no port, and is tested through the kernel's sockets. */
    enum part_kind kind = suspect->kind == PART_PORT && !first->port ? PART_HOST : suspect->kind;
    json_put_text(json, "kind", part_kind_name(kind));
    endpoint_to_json(&(struct endpoint){kind <= PART_HOST ? first->host : NULL,
                                        kind == PART_PORT ? first->port : NULL},
                     json);
    if (kind == PART_PORT)
        suspect_details_put_location(&run->topology, suspect->sets[0].indexes[0], json);
    if (kind == PART_HOST)
        suspect_details_put_host(rails, &run->topology, suspect->sets[0].indexes[0], json);
    if (kind == PART_LINK) {
        topology_link_to_json(&run->topology, suspect->part,
                              json_put(json, "link", cJSON_CreateObject()));
        json_put_flag(json, "both_directions", suspect->both_directions);
    }
    if (kind == PART_SWITCH)
        put_switch(run, suspect, json);
    if (kind == PART_PAIR || kind == PART_GROUP) {
        cJSON *ends = json_put(json, kind == PART_PAIR ? "between" : "groups", cJSON_CreateArray());
        for (int end = 0; end < ENDS; end++)
            push_ports(&run->topology, &suspect->sets[end],
                       kind == PART_PAIR ? ends : json_push(ends, cJSON_CreateArray()));
    }
    size_t rail = suspect_rail(suspects, suspect);
    if (kind != PART_HOST)
        json_put(json, "rail",
                 rail < rails->count ? cJSON_CreateString(rails->list[rail].name)
                                     : cJSON_CreateNull());
}

static bool is_of_suspect(const struct suspect *suspect, size_t index, size_t rail_count)
{
    size_t own = suspect->sets[0].indexes[0];
    if (suspect->kind == PART_HOST)
        return index / rail_count == own / rail_count;
    return index == own || (suspect->kind == PART_PAIR && index == suspect->sets[1].indexes[0]);
}

static void put_retests(const struct run_state *run, const struct suspect *suspect, cJSON *json)
{
    const struct retest_counts *retests = &run->isolation.retests;
    const struct rails *rails = run->config->rails;
    cJSON *list = json_put(json, "retests", cJSON_CreateArray());
    for (size_t i = 0, listed = 0; i < retests->count && listed < MOST_RETESTED_PAIRS; i++) {
        const struct retested_pair *pair = &retests->list[i];
        if (!is_of_suspect(suspect, pair->indexes[0], rails->count) &&
            !is_of_suspect(suspect, pair->indexes[1], rails->count))
            continue;
        listed++;
        cJSON *entry = json_push(list, cJSON_CreateObject()),
              *ends = json_put(entry, "between", cJSON_CreateArray());
        for (int end = 0; end < ENDS; end++) {
            cJSON *port = json_push(ends, cJSON_CreateObject());
            endpoint_to_json(&run->endpoints[pair->indexes[end]], port);
            json_put_text(port, "rail", rails->list[pair->indexes[end] % rails->count].name);
        }
        json_put_int(entry, "trials", pair->tally.trials);
        json_put_int(entry, "failures", pair->tally.failures);
    }
}

static cJSON *suspect_to_json(const struct run_state *run, struct suspect_details *details,
                              const struct suspects *suspects, const struct suspect *suspect)
{
    cJSON *json = cJSON_CreateObject();
    put_place(run, suspects, suspect, json);
    json_put_text(json, "cause", cause_name(suspect->cause));
    cJSON *causes = json_put(json, "causes", cJSON_CreateArray());
    for (enum cause cause = 0; cause < CAUSES; cause++)
        if (suspect->causes.has[cause])
            json_push_text(causes, "%s", cause_name(cause));
    json_put_flag(json, "confirmed", suspect->confirmed);
    json_put_int(json, "failures", suspect->failures);
    json_put_text(json, "message", suspect->message);
    json_put_text(json, "advice", suspect->advice);
    suspect_details_put_leads(details, suspects, suspect, json);
    if ((suspect->kind <= PART_HOST || suspect->kind == PART_PAIR) &&
        suspect - suspects->list < MOST_WITH_RETESTS)
        put_retests(run, suspect, json);
    return json;
}

/* The confirmed come first, and then the narrowest parts. */
static cJSON *list_to_json(const struct run_state *run, struct suspect_details *details,
                           const struct suspects *suspects)
{
    cJSON *list = cJSON_CreateArray();
    for (int rank = -1; rank < PART_KINDS; rank++)
        for (size_t i = 0; i < suspects->count; i++)
            if (rank == (suspects->list[i].confirmed ? -1 : (int)suspects->list[i].kind))
                json_push(list, suspect_to_json(run, details, suspects, &suspects->list[i]));
    return list;
}

void run_blame_record(struct run_state *run)
{
    /* Later traces may give a link's ends their names. */
    if (!run->isolation.changed &&
        (!run->isolation.links.count || run->isolation.listed_version == run->topology.version))
        return;
    run->isolation.listed_version = run->topology.version;
    link_findings_renumber(&run->isolation.links, &run->topology);
    run->isolation.changed = false;
    struct suspects suspects, watch;
    suspect_lists_make(&run->isolation, &suspects, &watch);
    struct suspect_details details = {.rails = run->config->rails};
    cJSON *json = cJSON_CreateObject();
    json_put(json, "list", list_to_json(run, &details, &suspects));
    json_put(json, "watch", list_to_json(run, &details, &watch));
    suspect_details_clear(&details);
    run_records_add_suspects(&run->records, json);
    suspects_clear(&suspects);
    suspects_clear(&watch);
}
