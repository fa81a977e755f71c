/* `fabcheck lab exec`: running a command in a guest. It has a server of its own, which only guests
 * run, because no message may make an agent start a program. */
#pragma once

#include "lab/lab.h"

/* Carries the standard streams, and yields the exit status as a shell would. */
bool exec_in_guest(const struct lab *lab, const struct lab_guest *guest, const char *const *argv,
                   int *status, struct error *error);
/* In a guest. Returns only if it cannot start. */
void exec_serve(struct error *error);
