#include "cli/where.h"

#include <string.h>

#include "base/text.h"

static int ways_given(const struct where *where)
{
    return !!where->hosts + !!where->ssh + !!where->slurm + !!where->inventory + !!where->lab_size +
           !!where->local;
}

bool where_names_hosts(const struct where *where)
{
    return ways_given(where) > 0;
}

bool where_is_given(const struct where *where)
{
    return where_names_hosts(where) || where->key_file || where->agent_path || where->wait ||
           where->lab_kernel || where->lab_rails || where->devices.count || where->exclusions.count;
}

static bool check_options(const struct where *where, struct error *error)
{
    const char *of_lab = where->lab_kernel         ? "kernel"
                         : where->lab_rails        ? "rails"
                         : where->lab_pcap         ? "pcap"
                         : where->lab_faults.count ? "fault"
                                                   : NULL;
    if (where->key_file && !where->hosts && !where->inventory)
        return FAIL(error, "--key-file goes with --hosts or --inventory");
    if (where->agent_path && !where->ssh && !where->slurm && !where->inventory)
        return FAIL(error, "--agent-path goes with --ssh, --slurm or --inventory");
    if (where->agent_path && (*where->agent_path == '-' || strchr(where->agent_path, '\n')))
        return FAIL(error, "--agent-path takes a path on one line, which does not start with '-'");
    if (of_lab && !where->lab_size)
        return FAIL(error, "--lab-%s goes with --lab", of_lab);
    return ways_given(where) == 1 ||
           FAIL(
               error,
               "say where to run, with one of:\n"
               "  --hosts a,b:7471,gpu[01-16] --key-file FILE   agents that are running there\n"
               "  --ssh a,gpu[01-16]                            agents started through your ssh\n"
               "  --slurm                                       the nodes of this allocation\n"
               "  --inventory FILE                              the hosts and rails that it lists\n"
               "  --lab[=N]                                     QEMU guests with soft-RoCE; "
               "needs no RDMA here\n"
               "  --local                                       this machine, both sides");
}

static bool prepare_port_selection(struct where *where, struct error *error)
{
    where->port_selection.host_count = where->names.count;
    for (size_t i = 0; i < where->exclusions.count; i++)
        if (!port_selection_exclude(&where->port_selection, &where->names,
                                    where->exclusions.words[i], error))
            return false;
    for (size_t i = 0; i < where->names.count; i++)
        if (port_selection_exclude_host(&where->port_selection, i))
            where->targets[i].launcher = LAUNCH_NONE;
    return port_selection_choose_devices(&where->port_selection, where->devices.words,
                                         where->devices.count, error);
}

bool where_prepare(struct where *where, struct error *error)
{
    if (!check_options(where, error) ||
        (where->wait && !option_duration("--wait", where->wait, &where->config.wait, error)) ||
        !(where->lab_size ? where_prepare_lab : where_prepare_hosts)(where, error) ||
        !prepare_port_selection(where, error))
        return false;
    where->config.targets = where->targets;
    where->config.count = where->names.count;
    where->config.agent_path = where->agent_path;
    return where->offline || fleet_afford(where->targets, where->names.count, error);
}

static bool reach(struct where *where, bool claim, struct terminal *terminal, struct error *error)
{
    if (where->lab_size && !where_open_lab(where, terminal, error))
        return false;
    terminal_progress(terminal, "Reaching %zu host%s", where->names.count,
                      PLURAL(where->names.count));
    where->config.claim = claim;
    where->fleet = fleet_open(&where->config);
    where->facts = where->fleet->hosts;
    terminal_settle(terminal);
    return where_borrow_wire(where, error);
}

bool where_open(struct where *where, bool claim, struct terminal *terminal, struct error *error)
{
    if (where->offline) {
        where->facts = xcalloc(where->names.count, sizeof(*where->facts));
        for (size_t i = 0; i < where->names.count; i++)
            where->facts[i] = (struct host){xstrdup(where->names.names[i]),
                                            .excluded = where->targets[i].launcher == LAUNCH_NONE};
    } else if (!reach(where, claim, terminal, error)) {
        return false;
    }
    port_selection_fill_in(&where->port_selection, where->facts, where->offline);
    rails_find(&where->rails, where->facts, &where->port_selection);
    for (size_t i = 0; i < where->port_selection.exclusion_count; i++) {
        const struct exclusion *exclusion = &where->port_selection.exclusions[i];
        if (!exclusion->used)
            print_error("warning: --exclude %s:%s matches no port",
                        where->names.names[exclusion->host], exclusion->port);
    }
    return true;
}

void where_close(struct where *where)
{
    rails_clear(&where->rails);
    for (size_t i = 0; where->facts && !where->fleet && i < where->names.count; i++)
        host_clear(&where->facts[i]);
    if (!where->fleet)
        free(where->facts);
    fleet_close(where->fleet);
    where->fleet = NULL;
    where->facts = NULL;
}

void where_put_options(const struct where *where, FILE *out)
{
    option_put(out, "hosts", where->hosts);
    option_put(out, "ssh", where->ssh);
    option_put(out, "inventory", where->inventory);
    option_put(out, "key-file", where->key_file);
    fputs(where->slurm ? " --slurm" : where->local ? " --local" : "", out);
    option_put(out, "agent-path", where->agent_path);
    if (where->lab_size)
        fprintf(out, " --lab=%d", where->recipe.size.guests);
    if (where->recipe.size.rails > 1)
        fprintf(out, " --lab-rails %d", where->recipe.size.rails);
    option_put(out, "lab-kernel", where->lab_kernel);
    option_put_list(out, "lab-fault", &where->lab_faults);
    option_put_list(out, "device", &where->devices);
    option_put_list(out, "exclude", &where->exclusions);
}

void where_clear(struct where *where)
{
    struct error error;
    where_close(where);
    if (where->wire_borrowed && !lab_return_wire(where->lab, &error))
        print_error("warning: %s", error.message);
    free(where->lab_faults.words);
    free(where->devices.words);
    free(where->exclusions.words);
    lab_close(where->lab);
    lab_recipe_clear(&where->recipe);
    tls_free(where->config.tls);
    free(where->targets);
    port_selection_clear(&where->port_selection);
    host_list_clear(&where->names);
    *where = (struct where){0};
}
