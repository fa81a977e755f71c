/* Explaining why a host has no usable RDMA device, with advice on how to mend that. Both functions
 * set `error` and return false. */
#pragma once

#include "base/error.h"

/* The kernel has no RDMA device at all. */
bool explain_no_devices(const char *kernel_release, struct error *error);
/* The kernel has the device, but libibverbs does not list it. */
bool explain_unlisted_device(const char *name, struct error *error);
