#include "controller/subnet_watch.h"

#include "base/clock.h"
#include "controller/subnet_readings.h"
#include "diagnosis/route_loads.h"
#include "diagnosis/subnet_reach.h"

/* After a longer reading, the cases get so many times as long before the next. */
#define QUICK_READING (2 * SECOND)

enum {
    CASES_SHARE = 4
};

static bool has_infiniband(const struct topology *topology)
{
    size_t ports = 0;
    for (size_t index = 0; index < topology->endpoint_count; index++)
        ports += topology->endpoints[index].port && port_guid(topology->endpoints[index].port);
    return ports > 1;
}

void subnet_watch_open(struct subnet_watch *watch, struct fleet *fleet, struct topology *topology,
                       const struct saved_subnets *saved)
{
    struct subnets *subnets = &watch->subnets;
    watch->topology = topology;
    if (!has_infiniband(topology))
        return;
    subnets_discover(subnets, fleet, topology, false);
    watch->file_is_of_others =
        !subnets_add_saved(topology, saved) && saved->count && subnets->unasked;
    subnet_readings_routes(subnets, SUBNET_FOR_RUN);
    for (size_t i = 0; i < subnets->count; i++)
        subnet_reach_mark(topology, subnets->list[i]->map);
    subnet_readings_counters(subnets, SUBNET_FOR_RUN);
    watch->errors = xcalloc(subnets->count, sizeof(*watch->errors));
    watch->due = xcalloc(topology_link_count(topology), sizeof(*watch->due));
    for (size_t i = 0; i < subnets->count; i++)
        switch_errors_init(&watch->errors[i], subnets->list[i]->map);
}

/* Only a one-way stream tells how much went which way; a ping-pong sends half each way. */
void subnet_watch_note_result(struct subnet_watch *watch, const struct shape *shape,
                              const struct pair *pair, const struct result *result)
{
    int64_t bytes = metrics_get(&result->metrics, METRIC_BYTES);
    if (result->status != STATUS_PASS || bytes <= 0 || !watch->due ||
        (!shape->one_way && result->params.value[PARAM_BIDIRECTIONAL] > 0))
        return;
    for (int end = 0; end < ENDS; end++) {
        struct fabric_path path =
            topology_subnets_path(watch->topology, pair->indexes[end], pair->indexes[!end]);
        for (int i = 0; shape_sends(shape, end) && i < path.link_count; i++)
            watch->due[path.links[i]] += shape->one_way ? bytes : bytes / ENDS;
    }
}

static int count_lost_tables(const struct subnets *subnets)
{
    int lost = 0;
    for (size_t i = 0; i < subnets->count; i++)
        lost += subnets->list[i]->map->routes != ROUTES_HOLD;
    return lost;
}

bool subnet_watch_read(struct subnet_watch *watch, const char *case_name)
{
    const struct subnets *subnets = &watch->subnets;
    int64_t start = clock_now();
    watch->unread_case = case_name ? case_name : watch->unread_case;
    if (!subnets->count || !watch->unread_case || subnets->fleet->interruptions ||
        (case_name && start < watch->next_reading))
        return false;
    int lost = count_lost_tables(subnets);
    bool has_moved = false;
    subnet_readings_counters(subnets, SUBNET_FOR_RUN);
    subnet_readings_routes(subnets, SUBNET_FOR_RUN);
    for (size_t i = 0; i < subnets->count; i++) {
        struct subnet_map *map = subnets->list[i]->map;
        if (map->routes == ROUTES_HOLD &&
            route_loads_find_bypassed(&watch->errors[i], watch->due) != NO_SUBNET_PORT)
            map->routes = ROUTES_ADAPT;
        has_moved |= switch_errors_update(&watch->errors[i], watch->unread_case);
    }
    free(watch->due);
    watch->due = xcalloc(topology_link_count(watch->topology), sizeof(*watch->due));
    watch->unread_case = NULL;
    int64_t taken = clock_now() - start;
    watch->next_reading = taken > QUICK_READING ? clock_now() + CASES_SHARE * taken : 0;
    return has_moved || count_lost_tables(subnets) > lost;
}

void subnet_watch_list(const struct subnet_watch *watch, struct known_failures *known,
                       struct suspects *suspects, struct suspects *others)
{
    for (size_t i = 0; i < watch->subnets.count; i++) {
        const struct switch_errors *errors = &watch->errors[i];
        for (int port = 0; port < (int)errors->map->subnet->port_count; port++) {
            if (!subnet_map_starts_cable(watch->topology, errors->map, port) ||
                !switch_errors_blame_cable(errors, port))
                continue;
            char *id = subnet_cable_id(watch->topology, errors->map, port, "errors");
            if (!known_failures_excuse_cable(known, id, CAUSE_LINK_ERRORS))
                switch_errors_add_suspect(errors, watch->topology, port,
                                          errors->map->is_own[port] ? suspects : others);
            free(id);
        }
    }
}

void subnet_watch_report(const struct subnet_watch *watch, cJSON *json)
{
    for (size_t i = 0; i < watch->subnets.count; i++)
        switch_errors_report(&watch->errors[i], watch->topology, json);
}

void subnet_watch_clear(struct subnet_watch *watch)
{
    for (size_t i = 0; i < watch->subnets.count; i++)
        switch_errors_clear(&watch->errors[i]);
    free(watch->errors);
    free(watch->due);
    subnets_clear(&watch->subnets);
}
