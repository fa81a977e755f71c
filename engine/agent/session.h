/* One run on one host: the process that answers a controller, loads the providers and forks the
 * workers. It never calls librdmacm, so each worker finds that library fresh. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* As fork(), in the parent. The session speaks over `fd`, and ends when that closes or falls
 * silent, or when its parent dies. `own` says that the controller has forked it: only such a
 * session may run workers without a claim on the ports, or opposite a stock program. */
pid_t session_fork(int fd, bool own);
