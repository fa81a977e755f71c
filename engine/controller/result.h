/* A finished trial as the record that the journal and the reports hold. */
#pragma once

#include "controller/round.h"

/* All but `reproduce`. The caller deletes it. */
cJSON *result_of(const struct pair_run *pair_run);
/* With its cause, message and advice, unless it is a pass. */
void result_put_status(cJSON *result, enum status status, const struct error *error);
