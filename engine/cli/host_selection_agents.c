/* Turns --hosts, --ssh, --slurm, --inventory or --local into a list of agents to connect to, less
 * those that are excluded. */
#include <string.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/process.h"
#include "cli/host_selection.h"
#include "control/protocol.h"
#include "controller/slurm.h"
#include "plan/host_file.h"
#include "plan/inventory.h"

static bool set_target(struct target *target, const char *name, const char *address, bool by_ssh,
                       struct error *error)
{
    *target = (struct target){name, .launcher = by_ssh ? LAUNCH_SSH : LAUNCH_TCP};
    if (!tcp_address_parse(&target->address, address, by_ssh ? 0 : DEFAULT_AGENT_PORT, error))
        return false;
    const char *at = strrchr(target->address.host, '@'), *host = at ? at + 1 : target->address.host;
    return (*host && *host != '-' && (by_ssh || target->address.port)) ||
           FAIL(error, "'%s' is not %sHOST or HOST:PORT", address, by_ssh ? "USER@HOST, " : "");
}

static bool read_list(struct host_selection *selection, struct error *error)
{
    selection->names.also_allowed = selection->ssh ? "@" : NULL;
    if (!host_file_add_option(&selection->names, selection->ssh ? selection->ssh : selection->hosts,
                              error))
        return false;
    selection->targets = xcalloc(selection->names.count, sizeof(*selection->targets));
    for (size_t i = 0; i < selection->names.count; i++)
        if (!set_target(&selection->targets[i], selection->names.names[i],
                        selection->names.names[i], selection->ssh, error))
            return false;
    return true;
}

static bool read_inventory(struct host_selection *selection, struct error *error)
{
    struct input_errors errors = {0};
    struct inventory_host *hosts =
        inventory_read(selection->inventory, &selection->names, &selection->ports, &errors);
    selection->targets = xcalloc(selection->names.count, sizeof(*selection->targets));
    selection->labels = xcalloc(selection->names.count, sizeof(*selection->labels));
    for (size_t i = 0; i < selection->names.count; i++) {
        selection->labels[i] = hosts[i].labels;
        if (!set_target(&selection->targets[i], selection->names.names[i], hosts[i].address,
                        hosts[i].by_ssh, error))
            input_errors_add(&errors, hosts[i].position, "%s", error->message);
        free(hosts[i].address);
    }
    free(hosts);
    if (errors.count && !selection->names.count && file_is_regular(selection->inventory))
        host_file_advise(selection->inventory, error);
    else
        *error->message = '\0';
    if (*error->message) {
        input_errors_clear(&errors);
        return false;
    }
    /* The message is empty because the errors have been printed. */
    return input_errors_report(&errors, selection->inventory) || FAIL(error, "%s", "");
}

static bool read_allocation(struct host_selection *selection, struct error *error)
{
    struct key key;
    if (!slurm_list_nodes(&selection->names, error) ||
        !process_check_program("srun", "slurm-client", error) ||
        !key_draw(&selection->run_key, error))
        return false;
    selection->targets = xcalloc(selection->names.count, sizeof(*selection->targets));
    for (size_t i = 0; i < selection->names.count; i++) {
        struct target *target = &selection->targets[i];
        *target = (struct target){selection->names.names[i], .launcher = LAUNCH_SLURM};
        snprintf(target->address.host, sizeof(target->address.host), "%s", target->name);
    }
    slurm_find_addresses(&selection->names, selection->targets);
    key_parse(&key, selection->run_key.line);
    selection->config.key = selection->run_key.line;
    selection->config.tls = tls_new_with(TLS_CLIENT, &key, error);
    return selection->config.tls != NULL;
}

static bool select_this_host(struct host_selection *selection)
{
    struct utsname system;
    uname(&system);
    if (!host_list_add(&selection->names, system.nodename, &(struct error){0}) ||
        selection->names.count > 1) {
        host_list_clear(&selection->names);
        host_list_add(&selection->names, "localhost", &(struct error){0});
    }
    selection->targets = xcalloc(1, sizeof(*selection->targets));
    *selection->targets = (struct target){selection->names.names[0], .launcher = LAUNCH_LOCAL};
    return true;
}

static bool uses(const struct host_selection *selection, enum launcher launcher)
{
    for (size_t i = 0; i < selection->names.count; i++)
        if (selection->targets[i].launcher == launcher)
            return true;
    return false;
}

bool host_selection_prepare_agents(struct host_selection *selection, struct error *error)
{
    if (!(selection->local       ? select_this_host(selection)
          : selection->slurm     ? read_allocation(selection, error)
          : selection->inventory ? read_inventory(selection, error)
                                 : read_list(selection, error)))
        return false;
    if (selection->facts_file)
        return true;
    if (selection->offline_without_key && selection->inventory && !selection->key_file &&
        uses(selection, LAUNCH_TCP) && !selection->offline) {
        log_error("note: without --key-file, no host is contacted");
        selection->offline = true;
    }
    if (selection->offline)
        return true;
    if (uses(selection, LAUNCH_SSH) && !process_check_program("ssh", "openssh-client", error))
        return false;
    if (!uses(selection, LAUNCH_TCP))
        return true;
    if (!selection->key_file)
        return FAIL(error, "%s needs --key-file, with the key that the agents have",
                    selection->hosts ? "--hosts" : "an inventory with hosts that have no 'ssh'");
    selection->config.tls = tls_new(TLS_CLIENT, selection->key_file, error);
    return selection->config.tls != NULL;
}

bool host_selection_prepare_ports(struct host_selection *selection, struct error *error)
{
    selection->ports.host_count = selection->names.count;
    for (size_t i = 0; i < selection->exclusions.count; i++)
        if (!port_selection_exclude(&selection->ports, &selection->names,
                                    selection->exclusions.words[i], error))
            return false;
    for (size_t i = 0; i < selection->names.count; i++)
        if (port_selection_excludes(&selection->ports, i, NULL))
            selection->targets[i].launcher = LAUNCH_NONE;
    return port_selection_choose_devices(&selection->ports, selection->devices.words,
                                         selection->devices.count, error);
}
