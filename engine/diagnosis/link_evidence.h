/* Counts what the flows of a ranking say of one link: its own, those that avoid it, and those that
 * clear the other parts of its paths. */
#pragma once

#include "diagnosis/flow_ranking.h"

/* The chances below which luck is ruled out. The evidence is looked at after each of a few rounds.
 */
#define LINK_TO_NAME 1e-3
#define LINK_TO_CONFIRM 2e-5
#define LINK_TO_CLEAR_RIVAL 2e-3

enum {
    MOST_RIVALS = 5
};

struct link_evidence {
    struct link_finding finding;
    struct tally fresh; /* among its own flows */
    struct tally again; /* the later runs of those that failed */
    /* Its flows fail again, and fresh ones fail too: it is bad, or a part that they also cross. */
    bool is_established;
    bool may_be_by_design; /* it would be established, but no other cable is faster */
    bool is_seen;          /* no link that traces do not show can be to blame instead */
    /* The links that all its failed flows cross, and that other flows do not clear. */
    int rivals[MOST_RIVALS];
    int rival_count;
    bool lacks_flows; /* none is known to cross some rival without it */
};

/* Whether the flow counts for that link. One that hop probes have proved may share all its flows
 * with another such. */
bool crossing_is_own(const struct flow_ranking *ranking, const struct crossing *crossing,
                     const struct ranked_part *ranked);
/* Over one spine whose other cables do not show, flows from several leaves or to several have only
 * this link in common. */
bool link_fails_for_several_leaves(const struct flow_ranking *ranking,
                                   const struct ranked_part *ranked);

void link_evidence_add_own(const struct flow_ranking *ranking, const struct ranked_part *ranked,
                           struct link_evidence *evidence);
/* Returns all flows that cross no suspect. Those that are known to cross other cables are the ones
 * to tell of, unless there are none. */
struct tally link_evidence_add_others(const struct flow_ranking *ranking,
                                      struct link_finding *finding);
void link_evidence_find_rivals(const struct flow_ranking *ranking, const struct ranked_part *ranked,
                               struct link_evidence *evidence);

/* Whether the part does better without the finding's link. */
bool link_clears_part(const struct flow_ranking *ranking, const struct link_finding *finding,
                      int part);
/* Its fresh flows on which all else is cleared, but for its own cable and the links of that switch,
 * which may be NO_SWITCH. */
struct tally link_tally_witnesses(const struct flow_ranking *ranking,
                                  const struct link_finding *finding, int at_switch);
