/* Which links a run's flows have crossed, and so which cables it has tested. */
#pragma once

#include "diagnosis/topology.h"

/* Ready for use when zeroed. */
struct link_tally {
    bool *crossed; /* by the number that a link had when it was crossed */
    size_t count;
};

/* Returns how well the flow's path is known. */
enum path_state link_tally_add(struct link_tally *tally, const struct topology *topology,
                               struct flow_key flow);
void link_tally_clear(struct link_tally *tally);

enum cable_coverage {
    CABLE_TESTED,
    CABLE_UNTESTED,     /* traces crossed it in a direction in which no flow did */
    CABLE_SEEN_ONE_WAY, /* in the other, no trace was seen to cross it */
    CABLE_UNROUTED,     /* on InfiniBand: no route between the ports is known to take both */
    CABLE_RETIRED,      /* or only a file has it, or the ports' traffic cannot take it */
    CABLE_COVERAGES
};

/* An entry for each of the topology's cables. The caller frees it. `hides_paths` says that some
 * flows took links that no trace showed. */
enum cable_coverage *link_tally_judge(const struct link_tally *tally,
                                      const struct topology *topology, bool hides_paths) NEVER_NULL;
