/* The lab: QEMU guests with real soft-RoCE, joined by a frame switch. A keeper process owns them;
 * this is how everything else asks it for things. */
#pragma once

#include <sys/types.h>

#include "lab/guest.h"

struct lab {
    char *folder, *key_path;
    char kernel_image[PATH_MAX];
    struct lab_guest guests[LAB_MOST_GUESTS];
    int guest_count, rails;
    int fd;       /* to the keeper */
    pid_t daemon; /* if this process started it */
};

/* Boots a lab that ends with lab_close(), or with this process. */
struct lab *lab_boot(const struct lab_config *config, struct error *error);
/* Boots the kept lab, which lasts until lab_end(), or until the process `owner` ends if not 0. */
struct lab *lab_boot_persistent(const struct lab_config *config, pid_t owner, struct error *error);
/* The kept lab. NULL with CAUSE_NONE if there is none. */
struct lab *lab_attach(struct error *error);

/* The faults replace those in force; fault.h has their syntax. */
bool lab_set_faults(struct lab *lab, const char *const *faults, size_t count, struct error *error);
/* Adds faults, and captures into a file at that absolute path unless it is NULL, until the wire is
 * returned or this process ends. Returning fails if the capture is not whole. */
bool lab_acquire_network(struct lab *lab, const char *const *faults, size_t count,
                         const char *capture, struct error *error);
bool lab_release_network(struct lab *lab, struct error *error);
/* Returns once the guests are gone. */
bool lab_end(struct lab *lab, struct error *error);
void lab_close(struct lab *lab);
