/* The words for a suspect's name and causes, which are the same in every report. */
#pragma once

#include "model/journal_record.h"

struct suspect_name {
    char text[2 * sizeof(struct label) + 16];
};

/* "gpu02:mlx5_3:1", "gpu02", "between A and B", or "the whole rail (r0)". */
struct suspect_name suspect_name(const struct stored_suspect *suspect);
/* "data-corruption, below-threshold" */
struct label suspect_causes(const struct stored_suspect *suspect);
