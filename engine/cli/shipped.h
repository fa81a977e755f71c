/* The scenarios that come with the program, found beside it wherever it was installed. */
#pragma once

#include "base/error.h"

/* The path of a scenario as the user named it: a file, or else a shipped one. The caller frees it.
 */
char *shipped_or_own(const char *name, struct error *error);
