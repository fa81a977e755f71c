#include "diagnosis/route_loads.h"

#include "base/units.h"

#define LEAST_DUE (64 * KIB)

enum {
    BYTES_A_WORD = 4
};

/* Negative if that is not known. */
static double sent_by(const struct switch_errors *errors, int port)
{
    const struct port_counters *before = &errors->ports[port].last,
                               *now = &errors->map->subnet->ports[port].counters;
    return before->has_sent && now->has_sent ? BYTES_A_WORD * (double)(now->sent - before->sent)
                                             : -1;
}

/* Counters that were cleared, or that do not count, fall short on all ports alike. */
static int find_at(const struct switch_errors *errors, const int64_t *due,
                   const struct subnet_node *node)
{
    double surplus = 0, lack = 0;
    int bypassed = NO_SUBNET_PORT;
    for (int port = node->first_port; port < node->first_port + node->port_count; port++) {
        int link = errors->map->link_of[port];
        if (link == NO_LINK)
            continue;
        double sent = sent_by(errors, port), own = (double)due[link];
        if (sent < 0)
            return NO_SUBNET_PORT;
        *(sent > own ? &surplus : &lack) += sent > own ? sent - own : own - sent;
        if (due[link] >= LEAST_DUE && 2 * sent < own)
            bypassed = port;
    }
    return 2 * surplus >= lack ? bypassed : NO_SUBNET_PORT;
}

int route_loads_find_bypassed(const struct switch_errors *errors, const int64_t *due)
{
    const struct subnet *subnet = errors->map->subnet;
    int bypassed = NO_SUBNET_PORT;
    for (size_t node = 0; node < subnet->node_count && bypassed == NO_SUBNET_PORT; node++)
        bypassed = find_at(errors, due, &subnet->nodes[node]);
    return bypassed;
}
