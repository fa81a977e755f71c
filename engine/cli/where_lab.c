/* The hosts of --lab. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/where.h"
#include "lab/fault.h"

/* The lab that is up serves if it has the guests, the rails and the kernel that are asked for. */
static bool choose_lab(struct where *where, struct lab_size *size, struct error *error)
{
    int64_t guests = 0, rails = 0;
    struct kernel kernel;
    if ((*where->lab_size &&
         !option_number("--lab", where->lab_size, 1, LAB_MOST_GUESTS, &guests, error)) ||
        (where->lab_rails &&
         !option_number("--lab-rails", where->lab_rails, 1, LAB_MOST_RAILS, &rails, error)) ||
        (where->lab_kernel && !kernel_find(&kernel, where->lab_kernel, error)))
        return false;

    where->lab = lab_attach(error);
    if (!where->lab && error->cause)
        print_error("warning: %s", error->message);
    if (where->lab && guests <= where->lab->guest_count && (!rails || rails == where->lab->rails) &&
        (!where->lab_kernel || strcmp(kernel.image, where->lab->kernel_image) == 0)) {
        *size =
            (struct lab_size){guests ? (int)guests : where->lab->guest_count, where->lab->rails};
        return true;
    }
    if (where->lab)
        print_error(
            "note: the lab that is up has fewer guests, other rails or another kernel, so this "
            "run boots its own");
    lab_close(where->lab);
    where->lab = NULL;
    *size = (struct lab_size){guests ? (int)guests : LAB_DEFAULT_GUESTS, rails ? (int)rails : 1};
    return where->offline || lab_recipe_prepare(&where->recipe, *size, where->lab_kernel, error);
}

/* The capture's file is made here, and emptied only when the run starts. */
static bool prepare_wire(const struct where *where, struct lab_size size, struct error *error)
{
    struct faults faults = {0};
    for (size_t i = 0; i < where->lab_faults.count; i++)
        if (!faults_add(&faults, where->lab_faults.words[i], size, error))
            return false;
    if (!where->lab_pcap)
        return true;
    int fd = open(where->lab_pcap, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
    if (fd < 0)
        return FAIL(error, "cannot write %s: %s", where->lab_pcap, strerror(errno));
    close(fd);
    return true;
}

bool where_prepare_lab(struct where *where, struct error *error)
{
    struct lab_size size;
    char names[32];
    if (!choose_lab(where, &size, error) || !prepare_wire(where, size, error))
        return false;
    where->recipe.size = size;
    snprintf(names, sizeof(names), "lab[1-%d]", size.guests);
    host_list_add(&where->names, names, error);
    where->targets = xcalloc(where->names.count, sizeof(*where->targets));
    for (size_t i = 0; i < where->names.count; i++)
        where->targets[i] = (struct target){where->names.names[i], LAUNCH_TCP, {"127.0.0.1", 0}};
    return true;
}

bool where_open_lab(struct where *where, struct terminal *terminal, struct error *error)
{
    if (!where->lab) {
        terminal_note(terminal, "Booting %zu guest%s on Linux %s", where->names.count,
                      PLURAL(where->names.count), where->recipe.kernel.release);
        where->lab = lab_boot(&where->recipe, error);
        if (!where->lab)
            return false;
    }
    for (size_t i = 0; i < where->names.count; i++)
        where->targets[i].address.port = where->lab->guests[i].ports[DOOR_AGENT];
    where->config.tls = tls_new(TLS_CLIENT, where->lab->key_path, error);
    return where->config.tls != NULL;
}

/* Not while the guests serve another run, which the faults would hit. */
bool where_borrow_wire(struct where *where, struct error *error)
{
    if (!where->lab_pcap && !where->lab_faults.count)
        return true;
    for (const struct host *host = where->facts; host < where->facts + where->names.count; host++)
        if (host->problem.cause == CAUSE_AGENT_BUSY)
            return FAIL_AS(error, CAUSE_AGENT_BUSY, "%s: %s", host->name, host->problem.message);
    char *path = where->lab_pcap ? realpath(where->lab_pcap, NULL) : NULL;
    if (where->lab_pcap && !path)
        return FAIL(error, "cannot write %s: %s", where->lab_pcap, strerror(errno));
    where->wire_borrowed =
        lab_borrow_wire(where->lab, where->lab_faults.words, where->lab_faults.count, path, error);
    free(path);
    return where->wire_borrowed;
}
