/* Why there is no device to use, and what mends that. Both return false. */
#pragma once

#include "base/error.h"

/* The kernel has none at all. */
bool absence_of_any(const char *kernel_release, struct error *error);
/* The kernel has that one, and libibverbs does not list it. */
bool absence_of_device(const char *name, struct error *error);
