#include "diagnosis/subnet_tiers.h"

#include "base/alloc.h"

enum {
    /* A spine may have a few hosts, as for management or storage. Its leaves have so many times
     * more. */
    LEAF_FACTOR = 4
};

/* The switch at the far end of a port, or -1. */
static int switch_behind(const struct subnet *subnet, int port)
{
    int peer = subnet->ports[port].peer;
    return peer != NO_SUBNET_PORT && subnet_node_of(subnet, peer)->type == NODE_SWITCH
               ? subnet->ports[peer].node
               : -1;
}

static int *count_hosts(const struct subnet *subnet)
{
    int *hosts = xcalloc(subnet->node_count, sizeof(int));
    for (int port = 0; port < (int)subnet->port_count; port++)
        if (subnet_node_is_host(subnet_node_of(subnet, port)) && switch_behind(subnet, port) >= 0)
            hosts[switch_behind(subnet, port)]++;
    return hosts;
}

static bool is_leaf(const struct subnet *subnet, const int *hosts, int node)
{
    const struct subnet_node *own = &subnet->nodes[node];
    int cables = 0, to_fuller = 0, fuller = -1;
    bool has_several_fuller = false;
    for (int port = own->first_port; port < own->first_port + own->port_count; port++) {
        int other = switch_behind(subnet, port);
        cables += other >= 0;
        if (other < 0 || hosts[other] < LEAF_FACTOR * hosts[node])
            continue;
        to_fuller++;
        has_several_fuller |= fuller >= 0 && fuller != other;
        fuller = other;
    }
    return hosts[node] && !(has_several_fuller && 2 * to_fuller > cables);
}

int *subnet_tiers_find(const struct subnet *subnet)
{
    int *tiers = xcalloc(subnet->node_count, sizeof(int)), *hosts = count_hosts(subnet),
        *queue = xcalloc(subnet->node_count, sizeof(int));
    size_t count = 0;
    for (int node = 0; node < (int)subnet->node_count; node++)
        if (is_leaf(subnet, hosts, node)) {
            tiers[node] = 1;
            queue[count++] = node;
        }
    for (size_t next = 0; next < count; next++) {
        const struct subnet_node *own = &subnet->nodes[queue[next]];
        for (int port = own->first_port; port < own->first_port + own->port_count; port++) {
            int other = switch_behind(subnet, port);
            if (other >= 0 && !tiers[other]) {
                tiers[other] = tiers[queue[next]] + 1;
                queue[count++] = other;
            }
        }
    }
    free(queue);
    free(hosts);
    return tiers;
}
