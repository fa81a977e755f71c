#include "plan/rails.h"

#include <stdio.h>
#include <string.h>

struct key {
    char text[96];
};

struct keyed_port {
    struct key key;
    size_t host;
    const struct port *port;
};

/* Ports sorted by key and then by host, so that the ports with one key are adjacent. */
struct grouping {
    const struct host *hosts;
    const struct port_selection *selection;
    size_t host_count, reached;
    struct keyed_port *ports;
    size_t count;
};

static struct key key_by_name(const struct port *port)
{
    struct key key;
    snprintf(key.text, sizeof(key.text), "%s:%d", port->device, port->number);
    return key;
}

/* Empty for a port without an address. */
static struct key key_by_subnet(const struct port *port)
{
    struct key key = {""};
    if (port->address_count) {
        struct address subnet =
            address_subnet(&port->addresses[0].address, port->addresses[0].prefix);
        snprintf(key.text, sizeof(key.text), "%s/%d", address_show(&subnet).text,
                 port->addresses[0].prefix);
    }
    return key;
}

static int compare_ports(const void *left, const void *right)
{
    const struct keyed_port *a = left, *b = right;
    int order = strverscmp(a->key.text, b->key.text);
    return order ? order : (a->host > b->host) - (a->host < b->host);
}

static bool is_on_a_rail(const struct rails *rails, size_t host, const struct port *port)
{
    for (size_t i = 0; i < rails->count; i++)
        if (rails->list[i].members[host].port == port)
            return true;
    return false;
}

/* Whether the port passes --device and is on no rail yet. */
static bool is_free(const struct grouping *grouping, const struct rails *rails, size_t host,
                    const struct port *port)
{
    bool wanted = grouping->selection->glob_count == 0;
    for (size_t i = 0; i < grouping->selection->glob_count; i++)
        wanted |= port_matches(port, grouping->selection->globs[i]);
    return wanted && !is_on_a_rail(rails, host, port);
}

/* Groups the active ports that are on no rail yet. */
static void group(struct grouping *grouping, const struct rails *rails,
                  struct key (*key_of)(const struct port *))
{
    free(grouping->ports);
    grouping->ports = NULL;
    grouping->count = 0;
    for (size_t host = 0; host < grouping->host_count; host++) {
        for (size_t i = 0; i < grouping->hosts[host].port_count; i++) {
            const struct port *port = &grouping->hosts[host].ports[i];
            if (port_is_active(port) && is_free(grouping, rails, host, port))
                *APPEND(grouping->ports, grouping->count) =
                    (struct keyed_port){key_of(port), host, port};
        }
    }
    if (grouping->ports)
        qsort(grouping->ports, grouping->count, sizeof(*grouping->ports), compare_ports);
}

static size_t group_length(const struct grouping *grouping, size_t start)
{
    size_t end = start;
    while (end < grouping->count &&
           strcmp(grouping->ports[end].key.text, grouping->ports[start].key.text) == 0)
        end++;
    return end - start;
}

/* Whether a port of this name is active on any host. `by_name` is grouped by key_by_name(). */
static bool is_used_anywhere(const struct grouping *by_name, const struct port *port)
{
    struct key key = key_by_name(port);
    size_t low = 0, high = by_name->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = strverscmp(key.text, by_name->ports[middle].key.text);
        if (order == 0)
            return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

static struct rail *add_rail(struct rails *rails, const struct host *hosts, const char *name)
{
    struct rail *rail = APPEND(rails->list, rails->count);
    snprintf(rail->name, sizeof(rail->name), "%s", name);
    rail->members = xcalloc(rails->host_count, sizeof(*rail->members));
    rail->left_out = xcalloc(rails->host_count, sizeof(bool));
    for (size_t host = 0; host < rails->host_count; host++)
        rail->members[host].host = &hosts[host];
    return rail;
}

/* If no host has more than one port, those ports are one rail, whatever their names. A port whose
 * name is down on every host is taken to be uncabled, and does not count. */
static bool rail_of_only_ports(struct rails *rails, const struct grouping *by_name)
{
    struct rail *rail = add_rail(rails, by_name->hosts, "the only port of each host");
    for (size_t host = 0; host < by_name->host_count; host++) {
        const struct host *facts = &by_name->hosts[host];
        for (size_t i = 0; i < facts->port_count; i++) {
            if (!is_used_anywhere(by_name, &facts->ports[i]) ||
                !is_free(by_name, rails, host, &facts->ports[i]))
                continue;
            if (rail->members[host].port) {
                free(rail->members);
                free(rail->left_out);
                rails->count--;
                return false;
            }
            rail->members[host].port = &facts->ports[i];
        }
        for (size_t i = 0; !rail->members[host].port && i < facts->port_count; i++)
            if (is_free(by_name, rails, host, &facts->ports[i]))
                rail->members[host].port = &facts->ports[i];
    }
    return true;
}

/* A subnet is a rail if most hosts have a port in it, and none has two. The subnets of a routed
 * fabric, which are one cable or one rack each, do not qualify. */
static bool subnet_is_a_rail(const struct keyed_port *ports, size_t count, size_t hosts)
{
    for (size_t i = 1; i < count; i++)
        if (ports[i - 1].host == ports[i].host)
            return false;
    return *ports[0].key.text && 2 * count > hosts;
}

static bool name_is_a_rail(const struct keyed_port *ports, size_t count, size_t hosts)
{
    (void)ports;
    return 2 * count >= hosts;
}

/* A host without a port on the rail gets its unused port of the same name as the others', if it has
 * one. That port is dead, or in another rack's subnet. */
static void fill_gaps(const struct rails *rails, struct rail *rail)
{
    const struct endpoint *example = rail->members;
    while (!example->port)
        example++;
    struct key name = key_by_name(example->port);
    for (size_t host = 0; host < rails->host_count; host++) {
        struct endpoint *member = &rail->members[host];
        for (size_t i = 0; !member->port && i < member->host->port_count; i++) {
            const struct port *port = &member->host->ports[i];
            if (strcmp(key_by_name(port).text, name.text) == 0 && !is_on_a_rail(rails, host, port))
                member->port = port;
        }
    }
}

static void rails_of_groups(struct rails *rails, const struct grouping *grouping,
                            bool (*is_a_rail)(const struct keyed_port *, size_t, size_t))
{
    size_t first_new = rails->count;
    for (size_t start = 0, length; start < grouping->count; start += length) {
        length = group_length(grouping, start);
        if (!is_a_rail(&grouping->ports[start], length, grouping->reached))
            continue;
        struct rail *rail = add_rail(rails, grouping->hosts, grouping->ports[start].key.text);
        for (size_t i = start; i < start + length; i++)
            rail->members[grouping->ports[i].host].port = grouping->ports[i].port;
    }
    for (size_t i = first_new; i < rails->count; i++)
        fill_gaps(rails, &rails->list[i]);
}

static void look_for_rails(struct rails *rails, const struct host *hosts,
                           const struct port_selection *selection)
{
    struct grouping grouping = {hosts, selection, .host_count = rails->host_count};
    for (size_t host = 0; host < rails->host_count; host++)
        grouping.reached += host_is_reached(&hosts[host]);

    group(&grouping, rails, key_by_name);
    if (!rail_of_only_ports(rails, &grouping)) {
        group(&grouping, rails, key_by_subnet);
        rails_of_groups(rails, &grouping, subnet_is_a_rail);
        group(&grouping, rails, key_by_name);
        rails_of_groups(rails, &grouping, name_is_a_rail);
    }
    if (rails->count == 0)
        add_rail(rails, hosts, "no corresponding ports");
    free(grouping.ports);
}

/* Two names may turn out to mean one port. The port stays on the first rail, and counts as missing
 * on the second. */
static void add_named_rail(struct rails *rails, const struct host *hosts,
                           const struct named_rail *named)
{
    struct rail *rail = add_rail(rails, hosts, named->name);
    for (size_t host = 0; host < rails->host_count; host++) {
        rail->left_out[host] = !named->ports[host];
        for (size_t i = 0;
             named->ports[host] && !rail->members[host].port && i < hosts[host].port_count; i++)
            if (port_matches(&hosts[host].ports[i], named->ports[host]) &&
                !is_on_a_rail(rails, host, &hosts[host].ports[i]))
                rail->members[host].port = &hosts[host].ports[i];
    }
}

/* A port that is missing from its host is matched by the name that the rail's port has on another
 * host. */
static void exclude(const struct rails *rails, const struct host *host, struct exclusion *exclusion)
{
    for (const struct rail *rail = rails->list; rail < rails->list + rails->count; rail++) {
        const struct port *port = rail->members[exclusion->host].port;
        for (size_t other = 0; !port && other < rails->host_count; other++)
            port = rail->members[other].port;
        if (!exclusion->port || (port && port_matches(port, exclusion->port)))
            exclusion->used = rail->left_out[exclusion->host] = true;
    }
    for (size_t i = 0; exclusion->port && i < host->port_count; i++)
        exclusion->used |= port_matches(&host->ports[i], exclusion->port);
}

void rails_find(struct rails *rails, const struct host *hosts, struct port_selection *selection)
{
    size_t host_count = selection->host_count;
    *rails = (struct rails){.host_count = host_count};
    for (size_t i = 0; i < selection->rail_count; i++)
        add_named_rail(rails, hosts, &selection->rails[i]);
    if (selection->rail_count == 0 || selection->glob_count)
        look_for_rails(rails, hosts, selection);
    for (size_t i = 0; i < selection->exclusion_count; i++)
        exclude(rails, &hosts[selection->exclusions[i].host], &selection->exclusions[i]);

    for (size_t host = 0; host < host_count; host++)
        for (size_t i = 0; i < hosts[host].port_count; i++)
            if (!is_on_a_rail(rails, host, &hosts[host].ports[i]))
                *APPEND(rails->untested, rails->untested_count) =
                    (struct endpoint){&hosts[host], &hosts[host].ports[i]};
}

void rails_clear(struct rails *rails)
{
    for (size_t i = 0; i < rails->count; i++) {
        free(rails->list[i].members);
        free(rails->list[i].left_out);
    }
    free(rails->list);
    free(rails->untested);
    *rails = (struct rails){0};
}
