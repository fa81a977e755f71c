/* A finished trial as the record that the journal and the reports hold. */
#pragma once

#include "controller/round.h"

/* The caller deletes it. `reproduce` is a command that runs this trial again. */
cJSON *result_of(const struct trial *trial, const char *reproduce);
