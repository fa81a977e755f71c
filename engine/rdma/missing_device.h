/* Why there is no device to use, and what mends that. Both return false. */
#pragma once

#include "base/error.h"

/* The kernel has none at all. */
bool explain_no_devices(const char *kernel_release, struct error *error);
/* The kernel has that one, and libibverbs does not list it. */
bool explain_unlisted_device(const char *name, struct error *error);
