#include "facts.h"

#include <string.h>

static void add_gids(struct port *port, const char *address)
{
    for (enum gid_type type = GID_ROCE_V1; type <= GID_ROCE_V2; type++) {
        struct gid gid = {(int)port->gid_count, type, address_parse(address)};
        *APPEND(port->gids, port->gid_count) = gid;
    }
}

static void describe_port(struct port *port, char *words)
{
    bool infiniband = strcmp(words, "ib") == 0, down = strcmp(words, "down") == 0;
    port->number = 1;
    port->mtu = 4096;
    port->rate = 100000000000;
    port->fabric = infiniband ? FABRIC_INFINIBAND : FABRIC_ROCE;
    snprintf(port->state, sizeof(port->state), down ? "down" : "active");
    *APPEND(port->pkeys, port->pkey_count) = (struct pkey){0, 0xffff};
    if (infiniband)
        *APPEND(port->gids, port->gid_count) = (struct gid){0, GID_IB, address_parse("fe80::2")};
    if (infiniband || down)
        return;
    add_gids(port, "fe80::1");
    for (char *prefix; (prefix = strsep(&words, ",")) && *prefix;) {
        const char *address = strsep(&prefix, "/");
        *APPEND(port->addresses, port->address_count) =
            (struct port_address){address_parse(address), .interface = "eth0",
                                  .prefix = prefix ? (int)strtol(prefix, NULL, 10) : 0};
        add_gids(port, address);
    }
}

struct host facts_host(const char *name, const char *ports)
{
    struct host host = {.name = xstrdup(name)};
    if (!ports) {
        stored_error_set(&host.problem,
                         &(struct error){CAUSE_AGENT_UNREACHABLE, .message = "no answer"});
        return host;
    }
    char *copy = xstrdup(ports), *rest = copy;
    for (char *words; (words = strsep(&rest, " ")) && *words;) {
        struct port *port = APPEND(host.ports, host.port_count);
        snprintf(port->device, sizeof(port->device), "%s", strsep(&words, "="));
        if (words)
            describe_port(port, words);
    }
    free(copy);
    return host;
}
