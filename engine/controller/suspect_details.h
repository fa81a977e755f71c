/* What a suspect's record tells besides its name: where its ports are, and its leads. */
#pragma once

#include "controller/rail_comparison.h"
#include "diagnosis/suspects.h"

/* Set `rails`, and zero the rest. The fleet is compared once, and only if a suspect needs that. */
struct suspect_details {
    const struct rails *rails;
    bool compared;
    struct fleet_comparison comparison;
};

/* Adds the host's labels, and what people find the port by. */
void suspect_details_put_location(const struct topology *topology, size_t index, cJSON *json);
/* Adds the labels and `ports` of the host that has this endpoint index. */
void suspect_details_put_host(const struct rails *rails, const struct topology *topology,
                              size_t index, cJSON *json);
/* Adds `leads`, which may be empty. */
void suspect_details_put_leads(struct suspect_details *details, const struct suspects *suspects,
                               const struct suspect *suspect, cJSON *json);
void suspect_details_clear(struct suspect_details *details);
