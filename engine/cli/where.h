/* WHERE: the options that say which hosts, and which of their ports, take part. */
#pragma once

#include "cli/options.h"
#include "controller/fleet.h"
#include "lab/lab.h"
#include "plan/rails.h"
#include "reporters/terminal.h"

/* Ready for use when zeroed. */
struct where {
    /* As typed. */
    const char *hosts, *ssh, *slurm, *inventory, *local, *key_file, *agent_path, *wait;
    const char *lab_size, *lab_rails, *lab_kernel, *lab_pcap;
    struct option_list lab_faults, devices, exclusions;
    bool offline;     /* no host is to be asked */
    bool may_offline; /* it is, if there is no key for an inventory's agents */

    struct host_list names;
    struct port_selection port_selection;
    struct target *targets; /* one for each name */
    struct fleet_config config;
    struct key_text run_key;
    struct lab_recipe recipe;
    struct lab *lab;
    bool wire_borrowed;

    /* Once it is open: */
    struct fleet *fleet; /* NULL if it is offline */
    struct host *facts;  /* one for each name */
    struct rails rails;
};

// clang-format off
#define WHERE_OPTIONS(where) \
    {"hosts", "LIST", "standing agents: a,b:7471,gpu[01-16]", .value = &(where).hosts}, \
    {"key-file", "FILE", "their key", .value = &(where).key_file}, \
    {"ssh", "LIST", "agents started through your ssh: a,me@b:2222,gpu[01-16]", .value = &(where).ssh}, \
    {"slurm", NULL, "agents started by srun, on the nodes of this allocation", .value = &(where).slurm}, \
    {"agent-path", "PATH", "where fabcheck is on the hosts of ssh or srun", .value = &(where).agent_path}, \
    {"inventory", "FILE", "hosts, how each is reached, and its rails", .value = &(where).inventory}, \
    {"lab", "[=N]", "N QEMU guests with soft-RoCE (default 2), or the lab that is up", .value = &(where).lab_size}, \
    {"lab-rails", "N", "devices in each guest (default 1)", .value = &(where).lab_rails}, \
    {"lab-kernel", "KERNEL", "the guests' kernel: a release such as 6.1, or a vmlinuz", .value = &(where).lab_kernel}, \
    {"local", NULL, "this machine, both sides", .value = &(where).local}, \
    {"device", "GLOB", "only these ports: mlx5_0, 'mlx5_*', ens3; may be repeated", .list = &(where).devices}, \
    {"exclude", "HOST[:DEVICE]", "leave these out; may be repeated", .list = &(where).exclusions}, \
    {"wait", "TIME", "for agents that are busy or still starting", .value = &(where).wait}
#define WIRE_OPTIONS(where) \
    {"lab-fault", "FAULT", "a fault on the lab's wire, for this run: see 'lab fault --help'", .list = &(where).lab_faults}, \
    {"lab-pcap", "FILE", "capture the lab's wire, for Wireshark", .value = &(where).lab_pcap}
// clang-format on

/* Whether one of the ways to name hosts is; and whether any of these options is. */
bool where_names_hosts(const struct where *where);
bool where_is_given(const struct where *where);
/* Checks all that can be checked before anything starts: a failure here is bad usage. */
bool where_prepare(struct where *where, struct error *error);
/* Boots the lab if there is to be one, reaches the hosts, and finds their rails. */
bool where_open(struct where *where, bool claim, struct terminal *terminal, struct error *error);
/* Lets the hosts go. Their facts and the rails go too. */
void where_close(struct where *where);
/* Writes the options as a shell would need them, each after a space. */
void where_put_options(const struct where *where, FILE *out);
void where_clear(struct where *where);

/* where_hosts.c and where_lab.c: each fills in the names, the targets and the key. */
bool where_prepare_hosts(struct where *where, struct error *error);
bool where_prepare_lab(struct where *where, struct error *error);
bool where_open_lab(struct where *where, struct terminal *terminal, struct error *error);
/* Once the guests have been reached. */
bool where_borrow_wire(struct where *where, struct error *error);
