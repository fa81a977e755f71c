/* Recording a setting as the driver applied it, with a warning if that is not what was asked for.
 */
#pragma once

#include "model/peers.h"

struct read_back {
    enum applied_id id;
    int64_t asked;    /* UNSET if it was left to the driver */
    int64_t reported; /* UNSET if the driver does not report it */
    int64_t ignored;  /* bits that may differ */
};

struct read_back applied_class(const struct side *side, int64_t reported);
/* `first` is true for the first connection. Its value is kept, unless a later connection's is not
 * what was asked for. */
void applied_record(struct outcome *outcome, struct read_back setting, bool first);
