/* Finds the InfiniBand subnets of a fleet's ports, through any host that may ask, and adds them to
 * a topology. */
#pragma once

#include "controller/fleet.h"
#include "diagnosis/topology_subnets.h"
#include "plan/topology_file.h"

enum {
    MOST_ASKERS = 3
};

struct subnet_asker {
    const struct host *host;
    uint64_t guid; /* of its port */
};

struct asked_subnet {
    struct subnet subnet;
    struct subnet_map *map;
    struct subnet_asker askers[MOST_ASKERS]; /* the first asks, until it fails */
    size_t asker_count;
};

/* Ready for use when zeroed. It must outlive the topology. */
struct subnets {
    struct fleet *fleet;
    struct asked_subnet **list;
    size_t count;
    /* The hosts' ports that are active and in none of them, and why the first could not ask. */
    size_t unasked;
    struct error why_not;
    bool was_refused; /* for more than the lack of a port or of the libraries */
};

/* Those of the topology's InfiniBand ports. With `takes_others`, also those of ports that only a
 * umad device shows. */
void subnets_discover(struct subnets *subnets, struct fleet *fleet, struct topology *topology,
                      bool takes_others);
/* Adds the saved subnets that have a port of the topology which is in no other. Returns how many.
 */
size_t subnets_add_saved(struct topology *topology, const struct saved_subnets *saved);
void subnets_clear(struct subnets *subnets);
