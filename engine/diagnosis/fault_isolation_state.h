/* What fault isolation keeps through a run. fault_isolation.h fills it, and suspect_lists.h reads
 * it. */
#pragma once

#include "diagnosis/link_findings.h"
#include "diagnosis/retest_counts.h"
#include "diagnosis/suspects.h"
#include "diagnosis/unseen_paths.h"

/* The search for one type of failure on one rail, or among the pairs that cross rails. */
struct fault_search {
    struct pair_tallies tallies;

    int rounds; /* of retests, in the whole run */
    /* In the case that is running: */
    bool open;        /* it has a failure of this type, so its trials are tallied */
    bool finished;    /* nothing has failed since it last found that it needs no retest */
    int case_rounds;  /* of retests */
    int quiet_rounds; /* since the last failure */
};

/* How often one rail has been searched for links. */
struct link_search_budget {
    int in_this_case;
    int in_vain;    /* in a row */
    unsigned types; /* a bit for each type of failure that a search has started from */
    int64_t paused_until;
};

struct fault_isolation {
    /* What no later trial can change: local faults, confirmed ports, and facts to watch. */
    struct suspects certain, certain_watch;
    struct suspects counted,
        counted_watch; /* by the switches of InfiniBand; the owner fills them */
    /* By failure type, and within that by rail. After the rails comes that of crossing pairs. */
    struct fault_search *searches;
    unsigned *confirmed; /* by endpoint index: a bit for each type that it is confirmed for */
    bool *tested;        /* by endpoint index */
    bool changed;        /* the lists may have, since the owner last reset this */
    struct retest_counts retests;

    /* Of routed rails: */
    const struct topology *topology; /* the owner sets it; it may be NULL */
    int64_t listed_version;          /* of the topology, when the lists were last made */
    struct link_findings links;
    struct unseen_findings unseen;
    unsigned *fails_on_any_path; /* by endpoint index: a bit for each fault that its flows have */
    size_t
        reviewed; /* how many findings there were when the earlier failures were last looked at */
    struct link_search_budget (*link_budgets)[2]; /* by scope: for failures, and for warnings */

    /* Of the case that is running: */
    struct trial_log log;
    bool crosses_rails;
    bool (*masked)[ENDS]; /* by endpoint index and role: its one failure was a partner's fault */
};

static inline size_t fault_isolation_scopes(const struct fault_isolation *isolation)
{
    return isolation->certain.rail_count + 1;
}

static inline struct fault_search *fault_isolation_search(const struct fault_isolation *isolation,
                                                          enum failure_type type, size_t scope)
{
    return &isolation->searches[type * fault_isolation_scopes(isolation) + scope];
}
