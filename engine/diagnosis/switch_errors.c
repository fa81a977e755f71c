#include "diagnosis/switch_errors.h"

#include <inttypes.h>

/* The cause is then no single event, such as a cable that someone has touched. */
enum {
    READINGS_TO_CONFIRM = 2
};

bool switch_errors_watch(const struct subnet_map *map, int port)
{
    return subnet_map_switch(map, port) != NO_SWITCH &&
           map->subnet->ports[port].peer != NO_SUBNET_PORT;
}

void switch_errors_init(struct switch_errors *errors, const struct subnet_map *map)
{
    const struct subnet *subnet = map->subnet;
    *errors = (struct switch_errors){map, xcalloc(subnet->port_count, sizeof(*errors->ports))};
    for (size_t port = 0; port < subnet->port_count; port++) {
        errors->ports[port].last = subnet->ports[port].counters;
        errors->ports[port].lacks_start = !subnet->ports[port].counters.was_read;
    }
}

void switch_errors_clear(struct switch_errors *errors)
{
    free(errors->ports);
}

/* A counter that is lower than before was cleared, and has counted all that it has since. One that
 * is stuck does not compare with its wide twin, which is read only at times. */
static bool update_port(struct counted_port *port, const struct port_counters *now,
                        const char *case_name)
{
    bool any = false, is_bad = false;
    for (enum port_counter each = 0; each < PORT_COUNTERS; each++) {
        int64_t before = port->last.values[each], after = now->values[each];
        bool changed_width = port->last.are_extended != now->are_extended;
        if (changed_width &&
            (port_counter_is_stuck(&port->last, each) || port_counter_is_stuck(now, each)))
            continue;
        int64_t moved = after < before ? after : after - before;
        port->was_cleared |= after < before;
        port->moved[each] += moved;
        any |= moved > 0;
        is_bad |= moved > 0 && port_counter_is_of_cable(each) && each != PORT_LINK_DOWNED;
    }
    port->bad_readings += is_bad;
    if (any && !port->first_case)
        port->first_case = case_name;
    return any;
}

bool switch_errors_update(struct switch_errors *errors, const char *case_name)
{
    const struct subnet *subnet = errors->map->subnet;
    bool any = false;
    for (size_t place = 0; place < subnet->port_count; place++) {
        struct counted_port *port = &errors->ports[place];
        const struct port_counters *now = &subnet->ports[place].counters;
        port->was_missed = !now->was_read || !port->last.was_read;
        if (!port->was_missed)
            any |= update_port(port, now, case_name);
        if (now->was_read)
            port->last = *now;
    }
    return any;
}

static const struct counted_port *end_of(const struct switch_errors *errors, int port, int end)
{
    return &errors->ports[end ? errors->map->subnet->ports[port].peer : port];
}

bool switch_errors_blame_cable(const struct switch_errors *errors, int port)
{
    for (int end = 0; end < ENDS; end++)
        for (enum port_counter each = 0; each < PORT_COUNTERS; each++)
            if (end_of(errors, port, end)->moved[each] && port_counter_is_of_cable(each))
                return true;
    return false;
}

static void describe(const struct switch_errors *errors, int port, struct error *why)
{
    *why = (struct error){CAUSE_LINK_ERRORS, .message = ""};
    for (int end = 0; end < ENDS; end++) {
        const struct counted_port *own = end_of(errors, port, end);
        struct link_end named = subnet_map_end(errors->map, (int)(own - errors->ports));
        if (!own->first_case)
            continue;
        error_append(why, "%s%s counted", *why->message ? "; " : "", link_end_label(&named).text);
        const char *separator = "";
        for (enum port_counter each = 0; each < PORT_COUNTERS; each++) {
            if (!own->moved[each])
                continue;
            error_append(
                why, "%s %s +%" PRId64 "%s", separator, port_counter_name(each), own->moved[each],
                port_counter_is_stuck(&own->last, each) ? " or more (it is now stuck)" : "");
            separator = ",";
        }
        error_append(why, " during the run, first in %s", own->first_case);
    }
    if (!switch_errors_blame_cable(errors, port))
        error_advise(why, "These tell of congestion, of routes and partitions, or of packets that "
                          "another cable damaged. They are no sign against this one.");
}

/* A port of the topology's hosts in that subnet, under that switch if it has any. */
static size_t port_near(const struct topology *topology, const struct subnet_map *map, int leaf)
{
    size_t found = 0;
    for (size_t index = topology->endpoint_count; index-- > 0;) {
        if (topology->leaves[index] == leaf)
            return index;
        found = topology->places[index].map == map ? index : found;
    }
    return found;
}

void switch_errors_add_suspect(const struct switch_errors *errors, const struct topology *topology,
                               int port, struct suspects *suspects)
{
    const struct subnet_map *map = errors->map;
    int link = map->link_of[port], endpoint = map->endpoint_of[port];
    if (link == NO_LINK && endpoint == NO_ENDPOINT)
        return;
    size_t index =
        link == NO_LINK ? (size_t)endpoint : port_near(topology, map, subnet_map_switch(map, port));
    struct error why;
    describe(errors, port, &why);
    suspects_add(suspects,
                 &(struct suspect){link == NO_LINK ? PART_PORT : PART_LINK,
                                   {{&index, 1}},
                                   end_of(errors, port, 0)->bad_readings >= READINGS_TO_CONFIRM ||
                                       end_of(errors, port, 1)->bad_readings >= READINGS_TO_CONFIRM,
                                   .part = link,
                                   .both_directions = link != NO_LINK},
                 &why);
}

void switch_errors_report(const struct switch_errors *errors, const struct topology *topology,
                          cJSON *json)
{
    const struct subnet_report report = {topology, errors->map, SUBNET_JUDGES_OWN, json};
    for (int port = 0; port < (int)errors->map->subnet->port_count; port++) {
        if (!subnet_map_starts_cable(topology, errors->map, port) ||
            !(end_of(errors, port, 0)->first_case || end_of(errors, port, 1)->first_case))
            continue;
        struct error finding;
        describe(errors, port, &finding);
        subnet_report_cable(&report, port,
                            switch_errors_blame_cable(errors, port) ? "errors" : NULL, &finding);
    }
}

static void note_blind(struct blind_ports *ports, int port, bool is_blind)
{
    if (is_blind && !ports->count++)
        ports->example = port;
}

struct switch_blindness switch_errors_find_blindness(const struct switch_errors *errors)
{
    struct switch_blindness blindness = {0};
    for (int port = 0; port < (int)errors->map->subnet->port_count; port++) {
        const struct counted_port *own = &errors->ports[port];
        if (!switch_errors_watch(errors->map, port) || !errors->map->is_own[port])
            continue;
        bool is_stuck = false;
        for (enum port_counter each = 0; each < PORT_COUNTERS; each++)
            is_stuck |= port_counter_is_of_cable(each) && port_counter_is_stuck(&own->last, each) &&
                        !own->moved[each];
        note_blind(&blindness.stuck, port, is_stuck);
        note_blind(&blindness.cleared, port, own->was_cleared);
        note_blind(&blindness.unread, port, own->was_missed || own->lacks_start);
    }
    return blindness;
}
