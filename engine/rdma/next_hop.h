/* Where the kernel sends the packets from a route's address. What cannot be found out is empty. */
#pragma once

#include "model/worker_job.h"

struct next_hop {
    char other_interface[16]; /* by which they leave, if that is not the address's own */
    bool is_gateway;
    char hardware_address[64]; /* in the neighbour entry of the address's own interface, as sysfs
                                  spells it */
};

struct next_hop next_hop_find(const struct route *route, const struct address *peer);

struct interface_name {
    char text[16];
};

/* The interface of this host that has that hardware address, if the route's own does not. */
struct interface_name next_hop_other_owner(const struct route *route, const char *hardware_address);
