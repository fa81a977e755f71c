/* One QEMU guest, as its keeper sees it. The current folder is the lab's. */
#pragma once

#include "lab/lab.h"
#include "lab/network.h"

struct guest;

/* Called with NULL when the guest serves; and with the end of its console if it dies, or if it
 * does not boot in time. */
typedef void guest_boot_callback(void *context, const struct error *failure);

/* `number` is from 1. */
struct guest *guest_start(struct event_base *loop, const struct lab_config *config, int number,
                          struct network *network, guest_boot_callback *on_boot, void *context,
                          struct error *error);
const struct lab_guest *guest_facts(const struct guest *guest);
/* Kills it, waits for that, and frees it. */
void guest_stop(struct guest *guest);
void guest_remove_log(int number);
