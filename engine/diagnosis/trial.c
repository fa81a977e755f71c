#include "diagnosis/trial.h"

struct trial_flows *trial_flows_copy(const struct trial_flows *flows)
{
    struct trial_flows *copy = xcalloc(1, sizeof(*copy));
    *copy = *flows;
    copy->measured = flow_results_copy(&flows->measured);
    return copy;
}

void trial_flows_free(const struct trial_flows *flows)
{
    struct trial_flows *own = (struct trial_flows *)flows;
    if (own)
        flow_results_clear(&own->measured);
    free(own);
}

enum failure_type failure_type_of(enum cause cause, bool only_slow)
{
    if (only_slow)
        return FAILURE_SPEED;
    switch (cause) {
    case CAUSE_UNKNOWN:
    case CAUSE_TIMEOUT:
    case CAUSE_UNREACHABLE:
    case CAUSE_RDMA_BLOCKED:
    case CAUSE_CM_FAILED:
    case CAUSE_PACKET_LOSS:
        return FAILURE_LOSS;
    case CAUSE_DATA_CORRUPTION:
        return FAILURE_CORRUPTION;
    case CAUSE_PATH_MTU:
    case CAUSE_MTU_MISMATCH:
        return FAILURE_SIZE;
    case CAUSE_TOS_REWRITTEN:
        return FAILURE_DSCP;
    case CAUSE_BELOW_THRESHOLD:
        return FAILURE_BOUND;
    default:
        return cause_status(cause) == STATUS_SKIP ? FAILURE_UNJUDGED : FAILURE_SETUP;
    }
}

bool failure_type_is_retested(enum failure_type type)
{
    return type < FAILURE_UNDER_LOAD && type != FAILURE_UNJUDGED;
}

/* From FAILURE_DSCP on, the traffic itself was proven, and each type is judged only once those
 * before it have passed. */
bool trial_passes(const struct trial *trial, enum failure_type type)
{
    if ((type == FAILURE_WARNING && !trial->shows_warnings) ||
        (type == FAILURE_SPEED && trial->is_uneven))
        return false;
    return trial->type != NO_EVIDENCE && trial->type >= FAILURE_DSCP && trial->type > type;
}

bool cause_is_vague(enum cause cause)
{
    return cause == CAUSE_UNKNOWN || cause == CAUSE_TIMEOUT;
}
