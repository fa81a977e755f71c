/* Child processes that inherit nothing by accident and never outlive their parent. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/error.h"

/* As fork(). The child keeps only the three standard descriptors and `keep`. It gets default signal
 * handling, except that it ignores SIGPIPE, and its own process group, so a Ctrl-C does not reach
 * it. It receives `death_signal` when its parent dies; with 0 it lives on. `name` is what ps shows.
 */
pid_t process_fork(const char *name, int death_signal, const int *keep, size_t keep_count);
/* The same, with a socket between parent and child. Each gets its own end in `*fd`. */
pid_t process_fork_linked(const char *name, int death_signal, int *fd, struct error *error);
bool process_socket_pair(int ends[2], struct error *error);
/* For such a child: calls execvp(), or prints a message and exits with status 127. */
_Noreturn void process_exec(const char *const *argv);
/* Points a standard descriptor at /dev/null. */
void process_silence(int fd);

struct exit_text {
    char text[64];
};
/* A waitpid() status in words: "was killed by signal 9 (Killed)". */
struct exit_text process_exit_text(int status);

/* The full path of this program, or of a program on PATH or in sbin (else NULL). Free it. */
char *process_own_path(void) NEVER_NULL;
char *process_find_program(const char *name);
/* As process_find_program(), but a missing program is an error that names its package. */
char *process_require_program(const char *name, const char *package, struct error *error);
bool process_check_program(const char *name, const char *package, struct error *error);
