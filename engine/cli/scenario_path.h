/* Finds a scenario's file: the user's own, or one that is shipped with the program and installed
 * beside it. */
#pragma once

#include "base/error.h"

/* The file of that name if there is one, or else the shipped scenario of that name. The caller
 * frees the path. */
char *scenario_path_find(const char *name, struct error *error);
