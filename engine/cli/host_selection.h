/* WHERE: the options that say which hosts, and which of their ports, take part. */
#pragma once

#include "cli/options.h"
#include "controller/fleet.h"
#include "lab/lab.h"
#include "plan/rails.h"
#include "reporters/terminal.h"

/* Ready for use when zeroed. */
struct host_selection {
    /* As typed. */
    const char *hosts, *ssh, *slurm, *inventory, *local, *key_file, *agent_path, *wait;
    const char *lab_size, *lab_rails, *lab_kernel, *lab_pcap;
    struct option_list lab_faults, devices, exclusions;
    bool offline;             /* no host is to be asked */
    bool offline_without_key; /* it is, if there is no key for an inventory's agents */

    struct host_list names;
    struct port_selection ports;
    struct target *targets; /* one for each name */
    struct fleet_config config;
    struct key_text run_key;
    struct lab_config lab_config;
    struct lab *lab;
    bool network_acquired;

    /* Once it is open: */
    struct fleet *fleet; /* NULL if it is offline */
    struct host *facts;  /* one for each name */
    struct rails rails;
};

// clang-format off
#define HOST_SELECTION_OPTIONS(selection) \
    {"hosts", "LIST", "standing agents: a,b:7471,gpu[01-16]", .value = &(selection).hosts}, \
    {"key-file", "FILE", "their key", .value = &(selection).key_file}, \
    {"ssh", "LIST", "agents started through your ssh: a,me@b:2222,gpu[01-16]", .value = &(selection).ssh}, \
    {"slurm", NULL, "agents started by srun, on the nodes of this allocation", .value = &(selection).slurm}, \
    {"agent-path", "PATH", "where fabcheck is on the hosts of ssh or srun", .value = &(selection).agent_path}, \
    {"inventory", "FILE", "hosts, how each is reached, and its rails", .value = &(selection).inventory}, \
    {"lab", "[=N]", "N QEMU guests with soft-RoCE (default 2), or the lab that is up", .value = &(selection).lab_size}, \
    {"lab-rails", "N", "devices in each guest (default 1)", .value = &(selection).lab_rails}, \
    {"lab-kernel", "KERNEL", "the guests' kernel: a release such as 6.1, or a vmlinuz", .value = &(selection).lab_kernel}, \
    {"local", NULL, "this machine, both sides", .value = &(selection).local}, \
    {"device", "GLOB", "only these ports: mlx5_0, 'mlx5_*', ens3; may be repeated", .list = &(selection).devices}, \
    {"exclude", "HOST[:DEVICE]", "leave these out; may be repeated", .list = &(selection).exclusions}, \
    {"wait", "TIME", "for agents that are busy or still starting", .value = &(selection).wait}
#define LAB_NETWORK_OPTIONS(selection) \
    {"lab-fault", "FAULT", "a fault on the lab's wire, for this run: see 'lab fault --help'", .list = &(selection).lab_faults}, \
    {"lab-pcap", "FILE", "capture the lab's wire, for Wireshark", .value = &(selection).lab_pcap}
// clang-format on

/* Whether one of the ways to name hosts is; and whether any of these options is. */
bool host_selection_names_hosts(const struct host_selection *selection);
bool host_selection_is_given(const struct host_selection *selection);
/* Checks all that can be checked before anything starts: a failure here is bad usage. */
bool host_selection_prepare(struct host_selection *selection, struct error *error);
/* Boots the lab if there is to be one, reaches the hosts, and finds their rails. */
bool host_selection_open(struct host_selection *selection, bool claim, struct terminal *terminal,
                         struct error *error);
/* Lets the hosts go. Their facts and the rails go too. */
void host_selection_close(struct host_selection *selection);
/* Writes the options as a shell would need them, each after a space. */
void host_selection_put_options(const struct host_selection *selection, FILE *out);
void host_selection_clear(struct host_selection *selection);

/* where_hosts.c and where_lab.c: each fills in the names, the targets and the key. */
bool host_selection_prepare_agents(struct host_selection *selection, struct error *error);
bool host_selection_prepare_lab(struct host_selection *selection, struct error *error);
bool host_selection_open_lab(struct host_selection *selection, struct terminal *terminal,
                             struct error *error);
/* Once the guests have been reached. */
bool host_selection_acquire_network(struct host_selection *selection, struct error *error);
