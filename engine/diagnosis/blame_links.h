/* Whether a link that the failed flows cross is proven to be at fault, and what else could be.
 * docs/suspects.md gives the rules and their reasons. */
#pragma once

#include "diagnosis/link_evidence.h"

struct link_evidence blame_link(const struct flow_ranking *ranking,
                                const struct ranked_part *ranked);
/* Adds it if it may be named; if it is not proven, then its rivals too. */
void link_evidence_add_to(struct link_findings *findings, const struct link_evidence *evidence);
/* Adds the link, and the others on its failed flows that are not cleared. */
void link_evidence_doubt(const struct flow_ranking *ranking, const struct link_evidence *evidence,
                         struct hop_evidence *hops);
