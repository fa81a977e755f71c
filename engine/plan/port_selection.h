/* What the user says of the hosts' ports: the inventory's rails, --device and --exclude. */
#pragma once

#include "model/host.h"
#include "plan/host_list.h"

struct named_rail {
    char *name;
    char **ports; /* by host, as port_matches() takes them; NULL where the host has none on it */
};

struct exclusion {
    size_t host;
    char *port; /* a glob; NULL for the whole host */
    bool used;  /* rails_find() has found it */
};

/* Ready for use when zeroed but for the number of hosts. */
struct port_selection {
    size_t host_count;
    struct named_rail *rails;
    size_t rail_count;
    char **globs; /* among the ports that these match, rails are looked for */
    size_t glob_count;
    struct exclusion *exclusions;
    size_t exclusion_count;
};

/* Finds the rail of that name, or adds it. */
struct named_rail *port_selection_rail(struct port_selection *selection,
                                       const char *name) NEVER_NULL;
/* Of the inventory's rails, keeps those that a word names or has a port on. Without any, a word is
 * a rail, unless it is a glob. */
bool port_selection_choose_devices(struct port_selection *selection, const char *const *words,
                                   size_t count, struct error *error);
/* `text` is a list of HOST[:DEVICE], with ranges. */
bool port_selection_exclude(struct port_selection *selection, const struct host_list *hosts,
                            const char *text, struct error *error);
bool port_selection_excludes_host(const struct port_selection *selection, size_t host);
/* Gives each host the named ports that it lacks: as missing, or with `assume`, as up. */
void port_selection_add_missing(const struct port_selection *selection, struct host *hosts,
                                bool assume);
void port_selection_clear(struct port_selection *selection);
