/* A suspect's record, in words. */
#pragma once

#include "model/host.h"

/* "gpu02:mlx5_3:1", "gpu02", "between A and B", or "the whole rail (r0)". */
struct suspect_name {
    char text[2 * sizeof(struct label) + 16];
};
struct suspect_name suspect_name(const cJSON *suspect);
/* "data-corruption, below-threshold" */
struct label suspect_causes(const cJSON *suspect);
/* Of any record with a host, a device and a device_port. */
struct label record_label(const cJSON *record);
