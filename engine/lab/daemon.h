/* The process that owns a lab: it is the guests' parent and their switch. They are killed when it
 * dies, and it ends when its own owner does. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "lab/config.h"

struct daemon_options {
    const struct lab_config *config;
    const char *folder;
    bool persistent; /* once booted, it outlives the process that started it */
    pid_t owner;     /* of a kept lab, or 0 */
};

/* Sends the lab's state or a refusal to `parent_fd` once the guests have booted or failed to. */
_Noreturn void daemon_run(const struct daemon_options *options, int parent_fd);

/* Where the keeper of that open folder listens. */
struct sockaddr_un daemon_address(int folder);
/* Tells one build of this program from another. */
int64_t daemon_build_stamp(void);
