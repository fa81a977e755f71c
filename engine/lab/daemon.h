/* The process that owns a lab. It starts the guests, runs the network between them, and answers
 * requests on a Unix socket. The guests are killed when it dies. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "lab/config.h"

struct daemon_options {
    const struct lab_config *config;
    const char *folder;
    bool persistent; /* once booted, the lab outlives the process that started it */
    pid_t owner;     /* a persistent lab ends when this process does; or 0 */
};

/* Runs the daemon. Once the guests have booted or failed to, it sends the lab's state or a refusal
 * to `parent_fd`. */
_Noreturn void daemon_run(const struct daemon_options *options, int parent_fd);

/* The daemon's socket address. `folder` is a descriptor of the lab's folder. */
struct sockaddr_un daemon_address(int folder);
/* A number that differs between builds of this program. */
int64_t daemon_build_stamp(void);
