/* Discovery: traces until every link between the run's ports has been seen. diagnosis/trace_plan.h
 * has the rule for stopping. What the topology has is not traced again, so a second call costs no
 * traffic; nor does any call on rails without routers. */
#pragma once

#include "controller/traced_pairing.h"
#include "diagnosis/subnet_report.h"
#include "diagnosis/uplinks.h"
#include "model/cable_plan.h"
#include "plan/known_failures.h"

/* Ready for use when zeroed but for the first four members, which it does not own. */
struct discovery {
    struct run_context *context;
    struct topology *topology;
    const struct rails *rails;
    const struct host_list *names;
    struct known_failures *known_failures; /* whose pairs count for nothing; or NULL */
    const struct cable_plan *cable_plan;   /* see discovery_take_plan() */

    enum subnet_scope subnet_scope;

    bool ran_out;     /* of time or of room, in some call */
    bool is_sure;     /* in the last call, no link is likely to have been missed */
    bool *is_sure_of; /* by switch: that holds for its uplinks */
    size_t switch_count;
};

/* Traces the pairs of `pairs: spread`, with the case's `rails`, addresses and class. */
void discovery_run(struct discovery *discovery, const struct test_case *test_case);
/* The same for the pairs of a rule, which is no round robin. The caller clears the list. */
struct traced_pairing discovery_run_pairs(struct discovery *discovery,
                                          const struct test_case *test_case,
                                          struct pairing_rule rule);
/* The rule of discovery_run(). */
struct pairing_rule discovery_rule(const struct discovery *discovery,
                                   const struct test_case *test_case);
/* An empty list for the case's flows. */
struct traced_pairing discovery_new_list(const struct discovery *discovery,
                                         const struct test_case *test_case);
/* The leaves with fewer uplinks than their like, of those that were traced enough to tell. */
struct short_leaves discovery_short_leaves(const struct discovery *discovery);
/* Adds to what topology_to_json() made a finding for each of them, those of the subnets, and how
 * the cables compare with the plan. */
void discovery_add_findings(const struct discovery *discovery, cJSON *topology_json);
/* How many cables between switches are missing in findings that --known-failures excuses. It marks
 * the entries that match any finding. */
int64_t discovery_count_known_missing(const struct discovery *discovery);
/* The plan names the topology's switches and ports. Where it tells how many uplinks a leaf should
 * have, the leaf is not compared with its like. */
void discovery_take_plan(struct discovery *discovery, const struct cable_plan *plan);
void discovery_clear(struct discovery *discovery);
