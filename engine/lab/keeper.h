/* The process that owns a lab: it is the guests' parent and their switch. They are killed when it
 * dies, and it ends when its own owner does. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "lab/lab.h"

struct keeper_orders {
    const struct lab_recipe *recipe;
    const char *folder;
    bool kept;   /* once booted, it outlives the process that started it */
    pid_t owner; /* of a kept lab, or 0 */
};

/* Sends the lab's state or a refusal to `starter` once the guests have booted or failed to. */
_Noreturn void keeper_run(const struct keeper_orders *orders, int starter);

int64_t keeper_boot_timeout(int guests);
/* Where the keeper of that open folder listens. */
struct sockaddr_un keeper_address(int folder);
/* Tells one build of this program from another. */
int64_t keeper_build_stamp(void);
