/* The search for the links and switches behind a case's failures on routed rails. It comes before
 * each round of the search for ports, and keeps from that search the failures that it explains. */
#pragma once

#include "controller/rail_search.h"

/* Looks at the trials that have failed since the last call. Without any on a routed pair it costs
 * nothing. */
void link_search_run(struct link_search *search);
/* For each pair, labels that avoid the links that were found; none if it has no need, or no such
 * way. The caller frees them. */
struct flow_labels *link_search_avoid(struct link_search *search, const struct pair *pairs,
                                      size_t count);
