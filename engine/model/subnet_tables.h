/* One reading of the forwarding tables of a subnet's switches. */
#pragma once

#include "model/subnet.h"

enum {
    NO_ROUTE = 0xff
};

struct forwarding_table {
    uint8_t *ports; /* by LID: the number of the port by which a packet leaves, or NO_ROUTE */
    size_t size;    /* 0 if it was not read */
    /* The switch may send a packet by another port than its table has. */
    bool is_adaptive;
};

/* Ready for use when zeroed. */
struct subnet_tables {
    struct forwarding_table *of; /* by node */
    size_t count;
};

void subnet_tables_init(struct subnet_tables *tables, const struct subnet *subnet);
void subnet_tables_clear(struct subnet_tables *tables);
/* The place of the port by which that switch sends to the LID; NO_SUBNET_PORT if it has no route,
 * or its table was not read. */
int subnet_tables_route(const struct subnet_tables *tables, const struct subnet *subnet, int node,
                        int lid);
