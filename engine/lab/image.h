/* What the guests boot: a folder with the files `kernel` and `initramfs`, built once for each
 * kernel and kept in the user's cache. */
#pragma once

#include "lab/kernel.h"

/* The folder's path, which the caller frees. */
char *image_obtain(const struct kernel *kernel, const char *busybox, struct error *error);
