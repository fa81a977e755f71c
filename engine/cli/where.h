/* WHERE: the options that say which hosts take part. */
#pragma once

#include "cli/options.h"
#include "controller/fleet.h"
#include "lab/lab.h"
#include "plan/host_list.h"
#include "reporters/terminal.h"

/* Ready for use when zeroed. */
struct where {
    const char *hosts, *key_file, *lab_size, *lab_kernel, *local; /* as typed */
    const char *lab_pcap;
    struct option_list lab_faults;

    struct host_list names;
    struct target *targets;
    size_t count;
    struct tls *tls;
    struct lab_recipe recipe;
    struct lab *lab;
    bool wire_borrowed;
};

// clang-format off
#define WHERE_OPTIONS(where) \
    {"hosts", "LIST", "standing agents: a,b:7471,gpu[01-16]", .value = &(where).hosts}, \
    {"key-file", "FILE", "their key", .value = &(where).key_file}, \
    {"lab", "[=N]", "N QEMU guests with soft-RoCE (default 2), or the lab that is up", .value = &(where).lab_size}, \
    {"lab-kernel", "KERNEL", "the guests' kernel: a release such as 6.1, or a vmlinuz", .value = &(where).lab_kernel}, \
    {"local", NULL, "this machine, both sides", .value = &(where).local}
#define WIRE_OPTIONS(where) \
    {"lab-fault", "FAULT", "a fault on the lab's wire, for this run: see 'lab fault --help'", .list = &(where).lab_faults}, \
    {"lab-pcap", "FILE", "capture the lab's wire, for Wireshark", .value = &(where).lab_pcap}
// clang-format on

bool where_is_given(const struct where *where);
/* Checks all that can be checked before anything starts: a failure here is bad usage. */
bool where_prepare(struct where *where, struct error *error);
/* Boots the lab if there is to be one, and reaches the hosts. */
struct fleet *where_open(struct where *where, bool claim, struct terminal *terminal,
                         struct error *error);
/* Writes the options as a shell would need them, each after a space. */
void where_put_options(const struct where *where, FILE *out);
void where_clear(struct where *where);
