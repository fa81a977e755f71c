#include "cli/where.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "control/protocol.h"
#include "lab/fault.h"

bool where_is_given(const struct where *where)
{
    return where->hosts || where->key_file || where->lab_size || where->lab_kernel || where->local;
}

static bool prepare_hosts(struct where *where, struct error *error)
{
    if (!host_list_add(&where->names, where->hosts, error))
        return false;
    for (size_t i = 0; i < where->names.count; i++) {
        struct target *target = APPEND(where->targets, where->count);
        *target = (struct target){where->names.names[i], .launcher = LAUNCH_TCP};
        if (!tcp_address_parse(&target->address, target->name, DEFAULT_AGENT_PORT, error))
            return false;
        if (!*target->address.host || target->address.port == 0)
            return FAIL(error, "'%s' is not HOST or HOST:PORT", target->name);
    }
    if (!where->key_file)
        return FAIL(error, "--hosts needs --key-file, with the key that the agents have");
    where->tls = tls_new(TLS_CLIENT, where->key_file, error);
    return where->tls != NULL;
}

static bool prepare_local(struct where *where)
{
    struct utsname system;
    uname(&system);
    *APPEND(where->names.names, where->names.count) = xstrdup(system.nodename);
    *APPEND(where->targets, where->count) =
        (struct target){where->names.names[0], .launcher = LAUNCH_LOCAL};
    return true;
}

/* The lab that is up serves if it has the guests and the kernel that are asked for. */
static bool prepare_lab(struct where *where, struct error *error)
{
    int64_t guests = 0;
    struct kernel kernel;
    if ((*where->lab_size &&
         !option_number("--lab", where->lab_size, 1, LAB_MOST_GUESTS, &guests, error)) ||
        (where->lab_kernel && !kernel_find(&kernel, where->lab_kernel, error)))
        return false;

    where->lab = lab_attach(error);
    if (!where->lab && error->cause)
        complain("warning: %s", error->message);
    if (where->lab && guests <= where->lab->guest_count &&
        (!where->lab_kernel || strcmp(kernel.image, where->lab->kernel_image) == 0)) {
        where->count = guests ? (size_t)guests : (size_t)where->lab->guest_count;
        return true;
    }
    if (where->lab)
        complain("note: the lab that is up has fewer guests or another kernel, so this run boots "
                 "its own");
    lab_close(where->lab);
    where->lab = NULL;
    where->count = guests ? (size_t)guests : LAB_DEFAULT_GUESTS;
    return lab_recipe_prepare(&where->recipe, (int)where->count, where->lab_kernel, error);
}

/* The capture's file is made here, and emptied only when the run starts. */
static bool prepare_wire(const struct where *where, struct error *error)
{
    struct faults faults = {0};
    for (size_t i = 0; i < where->lab_faults.count; i++)
        if (!faults_add(&faults, where->lab_faults.words[i], (int)where->count, error))
            return false;
    if (!where->lab_pcap)
        return true;
    int fd = open(where->lab_pcap, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
    if (fd < 0)
        return FAIL(error, "cannot write %s: %s", where->lab_pcap, strerror(errno));
    close(fd);
    return true;
}

bool where_prepare(struct where *where, struct error *error)
{
    int chosen = (where->hosts != NULL) + (where->lab_size != NULL) + (where->local != NULL);
    if (where->key_file && !where->hosts)
        return FAIL(error, "--key-file goes with --hosts");
    if ((where->lab_kernel || where->lab_pcap || where->lab_faults.count) && !where->lab_size)
        return FAIL(error, "--lab-%s goes with --lab",
                    where->lab_kernel ? "kernel"
                    : where->lab_pcap ? "pcap"
                                      : "fault");
    if (chosen != 1)
        return FAIL(
            error, "say where to run, with one of:\n"
                   "  --hosts a,b:7471,gpu[01-16] --key-file FILE   agents that are running there\n"
                   "  --lab[=N]                                     QEMU guests with soft-RoCE; "
                   "needs no RDMA here\n"
                   "  --local                                       this machine, both sides");
    return where->hosts   ? prepare_hosts(where, error)
           : where->local ? prepare_local(where)
                          : prepare_lab(where, error) && prepare_wire(where, error);
}

static bool open_lab(struct where *where, struct terminal *terminal, struct error *error)
{
    if (!where->lab) {
        terminal_note(terminal, "Booting %zu guest%s on Linux %s", where->count,
                      PLURAL(where->count), where->recipe.kernel.release);
        where->lab = lab_boot(&where->recipe, error);
        if (!where->lab)
            return false;
    }
    where->targets = xcalloc(where->count, sizeof(*where->targets));
    for (size_t i = 0; i < where->count; i++) {
        const struct lab_guest *guest = &where->lab->guests[i];
        where->targets[i] =
            (struct target){guest->name, LAUNCH_TCP, {"127.0.0.1", guest->ports[DOOR_AGENT]}};
    }
    where->tls = tls_new(TLS_CLIENT, where->lab->key_path, error);
    return where->tls != NULL;
}

/* Not while the guests serve another run, which the faults would hit. */
static bool borrow_wire(struct where *where, const struct fleet *fleet, struct error *error)
{
    if (!where->lab_pcap && !where->lab_faults.count)
        return true;
    for (size_t i = 0; i < fleet->count; i++)
        if (fleet->hosts[i].trouble.cause == CAUSE_AGENT_BUSY)
            return FAIL_AS(error, CAUSE_AGENT_BUSY, "%s: %s", fleet->hosts[i].name,
                           fleet->hosts[i].trouble.message);
    char *path = where->lab_pcap ? realpath(where->lab_pcap, NULL) : NULL;
    if (where->lab_pcap && !path)
        return FAIL(error, "cannot write %s: %s", where->lab_pcap, strerror(errno));
    where->wire_borrowed =
        lab_borrow_wire(where->lab, where->lab_faults.words, where->lab_faults.count, path, error);
    free(path);
    return where->wire_borrowed;
}

struct fleet *where_open(struct where *where, bool claim, struct terminal *terminal,
                         struct error *error)
{
    if (where->lab_size && !open_lab(where, terminal, error))
        return NULL;
    terminal_progress(terminal, "Reaching %zu host%s", where->count, PLURAL(where->count));
    struct fleet *fleet = fleet_open(where->targets, where->count, where->tls, claim);
    terminal_settle(terminal);
    if (borrow_wire(where, fleet, error))
        return fleet;
    fleet_close(fleet);
    return NULL;
}

static void put_option(FILE *out, const char *name, const char *value)
{
    if (!value)
        return;
    fputs(name, out);
    text_put_shell_word(out, value);
}

void where_put_options(const struct where *where, FILE *out)
{
    put_option(out, " --hosts ", where->hosts);
    put_option(out, " --key-file ", where->key_file);
    if (where->lab_size)
        fprintf(out, " --lab=%zu", where->count);
    put_option(out, " --lab-kernel ", where->lab_kernel);
    for (size_t i = 0; i < where->lab_faults.count; i++)
        put_option(out, " --lab-fault ", where->lab_faults.words[i]);
    if (where->local)
        fputs(" --local", out);
}

void where_clear(struct where *where)
{
    struct error error;
    if (where->wire_borrowed && !lab_return_wire(where->lab, &error))
        complain("warning: %s", error.message);
    free(where->lab_faults.words);
    lab_close(where->lab);
    lab_recipe_clear(&where->recipe);
    tls_free(where->tls);
    free(where->targets);
    host_list_clear(&where->names);
    *where = (struct where){0};
}
