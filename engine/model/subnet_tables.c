#include "model/subnet_tables.h"

#include "base/alloc.h"

void subnet_tables_init(struct subnet_tables *tables, const struct subnet *subnet)
{
    *tables = (struct subnet_tables){xcalloc(subnet->node_count, sizeof(*tables->of)),
                                     subnet->node_count};
}

void subnet_tables_clear(struct subnet_tables *tables)
{
    for (size_t node = 0; node < tables->count; node++)
        free(tables->of[node].ports);
    free(tables->of);
    *tables = (struct subnet_tables){0};
}

int subnet_tables_route(const struct subnet_tables *tables, const struct subnet *subnet, int node,
                        int lid)
{
    return (size_t)node < tables->count && lid > 0 && (size_t)lid < tables->of[node].size
               ? subnet_find_port(subnet, node, tables->of[node].ports[lid])
               : NO_SUBNET_PORT;
}
