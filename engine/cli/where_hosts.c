/* The hosts of --hosts, --ssh, --slurm, --inventory and --local. */
#include <string.h>
#include <sys/utsname.h>

#include "base/process.h"
#include "cli/where.h"
#include "control/protocol.h"
#include "controller/slurm.h"
#include "plan/inventory.h"

static bool aim(struct target *target, const char *name, const char *address, bool by_ssh,
                struct error *error)
{
    *target = (struct target){name, .launcher = by_ssh ? LAUNCH_SSH : LAUNCH_TCP};
    if (!tcp_address_parse(&target->address, address, by_ssh ? 0 : DEFAULT_AGENT_PORT, error))
        return false;
    const char *at = strrchr(target->address.host, '@'), *host = at ? at + 1 : target->address.host;
    return (*host && *host != '-' && (by_ssh || target->address.port)) ||
           FAIL(error, "'%s' is not %sHOST or HOST:PORT", address, by_ssh ? "USER@HOST, " : "");
}

static bool read_list(struct where *where, struct error *error)
{
    where->names.also_allowed = where->ssh ? "@" : NULL;
    if (!host_list_add(&where->names, where->ssh ? where->ssh : where->hosts, error))
        return false;
    where->targets = xcalloc(where->names.count, sizeof(*where->targets));
    for (size_t i = 0; i < where->names.count; i++)
        if (!aim(&where->targets[i], where->names.names[i], where->names.names[i], where->ssh,
                 error))
            return false;
    return true;
}

static bool read_inventory(struct where *where, struct error *error)
{
    struct problems problems = {0};
    struct inventory_host *hosts =
        inventory_read(where->inventory, &where->names, &where->port_selection, &problems);
    where->targets = xcalloc(where->names.count, sizeof(*where->targets));
    for (size_t i = 0; i < where->names.count; i++) {
        if (!aim(&where->targets[i], where->names.names[i], hosts[i].address, hosts[i].by_ssh,
                 error))
            problems_add(&problems, hosts[i].place, "%s", error->message);
        free(hosts[i].address);
    }
    free(hosts);
    bool clean = problems.count == 0;
    problems_print(&problems, where->inventory, stderr);
    problems_clear(&problems);
    return clean || FAIL(error, "%s", "");
}

static bool read_allocation(struct where *where, struct error *error)
{
    struct key key;
    if (!slurm_list_nodes(&where->names, error) ||
        !process_check_program("srun", "slurm-client", error) || !key_draw(&where->run_key, error))
        return false;
    where->targets = xcalloc(where->names.count, sizeof(*where->targets));
    for (size_t i = 0; i < where->names.count; i++) {
        struct target *target = &where->targets[i];
        *target = (struct target){where->names.names[i], .launcher = LAUNCH_SLURM};
        snprintf(target->address.host, sizeof(target->address.host), "%s", target->name);
    }
    slurm_find_addresses(&where->names, where->targets);
    key_parse(&key, where->run_key.line);
    where->config.key = where->run_key.line;
    where->config.tls = tls_new_with(TLS_CLIENT, &key, error);
    return where->config.tls != NULL;
}

static bool take_this_host(struct where *where)
{
    struct utsname system;
    uname(&system);
    if (!host_list_add(&where->names, system.nodename, &(struct error){0}) ||
        where->names.count > 1) {
        host_list_clear(&where->names);
        host_list_add(&where->names, "localhost", &(struct error){0});
    }
    where->targets = xcalloc(1, sizeof(*where->targets));
    *where->targets = (struct target){where->names.names[0], .launcher = LAUNCH_LOCAL};
    return true;
}

static bool uses(const struct where *where, enum launcher launcher)
{
    for (size_t i = 0; i < where->names.count; i++)
        if (where->targets[i].launcher == launcher)
            return true;
    return false;
}

bool where_prepare_hosts(struct where *where, struct error *error)
{
    if (!(where->local       ? take_this_host(where)
          : where->slurm     ? read_allocation(where, error)
          : where->inventory ? read_inventory(where, error)
                             : read_list(where, error)))
        return false;
    if (where->may_offline && where->inventory && !where->key_file && uses(where, LAUNCH_TCP) &&
        !where->offline) {
        print_error("note: without --key-file, no host is asked");
        where->offline = true;
    }
    if (where->offline)
        return true;
    if (uses(where, LAUNCH_SSH) && !process_check_program("ssh", "openssh-client", error))
        return false;
    if (!uses(where, LAUNCH_TCP))
        return true;
    if (!where->key_file)
        return FAIL(error, "%s needs --key-file, with the key that the agents have",
                    where->hosts ? "--hosts" : "an inventory with hosts that have no 'ssh'");
    where->config.tls = tls_new(TLS_CLIENT, where->key_file, error);
    return where->config.tls != NULL;
}
