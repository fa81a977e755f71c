/* One run on one host: the process that answers a controller, loads the providers and forks the
 * workers. It never calls librdmacm, so each worker finds that library fresh. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* As fork(), in the parent. The session speaks over `fd`, and ends when that closes or falls
 * silent, or when its parent dies. Only the controller's `own` works without a claim, or opposite a
 * stock program. */
pid_t session_fork(int fd, bool own);
