/* Recording the settings that were applied beside those that were asked for. */
#pragma once

#include "model/peers.h"

struct setting {
    enum applied_id id;
    int64_t asked;    /* UNSET if it was left to the driver */
    int64_t reported; /* UNSET if the driver does not tell */
    int64_t ignored;  /* bits that may differ */
};

struct setting applied_class(const struct side *side, int64_t reported);
/* A difference is a warning. The first connection's value is kept, unless a later one is not what
 * was asked for. */
void applied_record(struct outcome *outcome, struct setting setting, bool first);
