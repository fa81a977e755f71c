/* The scenarios that come with the program, found beside it wherever it was installed. */
#pragma once

#include "base/error.h"

/* The path of a scenario as the user named it: a file, or else a shipped one. The caller frees it.
 */
char *scenario_path_find(const char *name, struct error *error);
