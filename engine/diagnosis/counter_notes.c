#include "diagnosis/counter_notes.h"

#include <inttypes.h>

/* False if it has none to tell. Sets `is_stuck` if one is. */
static bool append_counters(const struct subnet_map *map, int port, struct error *finding,
                            bool *is_stuck)
{
    const struct port_counters *counters = &map->subnet->ports[port].counters;
    struct link_end end = subnet_map_end(map, port);
    bool any = false;
    for (enum port_counter each = 0; each < PORT_COUNTERS; each++) {
        if (!counters->values[each])
            continue;
        if (!any)
            error_append(
                finding, "%s%s has", *finding->message ? "; " : "",
                map->subnet->ports[port].peer == NO_SUBNET_PORT ? "it" : link_end_label(&end).text);
        error_append(finding, "%s %s %" PRId64 "%s", any ? "," : "", port_counter_name(each),
                     counters->values[each],
                     port_counter_is_stuck(counters, each) ? " (stuck)" : "");
        *is_stuck |= port_counter_is_stuck(counters, each);
        any = true;
    }
    return any;
}

static void note_cable(const struct subnet_report *report, int port)
{
    int peer = report->map->subnet->ports[port].peer;
    struct error finding = {CAUSE_LINK_ERRORS, .message = ""};
    bool is_stuck = false, any = append_counters(report->map, port, &finding, &is_stuck);
    any |= peer != NO_SUBNET_PORT && append_counters(report->map, peer, &finding, &is_stuck);
    error_advise(&finding,
                 is_stuck ? "A counter that is stuck at its maximum shows no new errors. Clear "
                            "it with perfquery -R."
                          : "They may be old. A run shows whether they still move.");
    if (any)
        subnet_report_cable(report, port, NULL, &finding);
}

void counter_notes_add(const struct subnet_report *report)
{
    const struct subnet *subnet = report->map->subnet;
    int unread = 0, example = 0;
    for (int port = 0; port < (int)subnet->port_count; port++) {
        const struct subnet_port *own = &subnet->ports[port];
        if (own->peer == NO_SUBNET_PORT ||
            subnet_map_starts_cable(report->topology, report->map, port))
            note_cable(report, port);
        if (own->state == LINK_ACTIVE && own->lid && !own->counters.was_read && !unread++)
            example = port;
    }
    if (!unread)
        return;
    struct link_end end = subnet_map_end(report->map, example);
    struct error finding;
    error_set(&finding, CAUSE_NONE, "the counters of %d port%s could not be read, such as %s",
              unread, PLURAL(unread), link_end_label(&end).text);
    error_advise(&finding,
                 "See whether perfquery reads them. It takes a route, and full membership of "
                 "the default partition.");
    subnet_report_whole(report, SEVERITY_NOTE, &finding);
}
