#include "controller/result_trial.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "diagnosis/capacity.h"
#include "model/port_interfaces.h"

static bool has_counted(const struct result *result, int end, enum counter_kind kind)
{
    for (int side = 0; side < result->endpoint_count; side++)
        if (side_end(side) == end && counters_sum(&result->endpoints[side].counters, kind) > 0)
            return true;
    return false;
}

/* A count that the scenario bounds draws no warning while it is within that bound. */
static int64_t unbounded(const struct result *result, enum metric_id metric, enum param_id bound)
{
    return result->params.value[bound] == UNSET ? reading_or(result->metrics.of[metric], 0) : 0;
}

/* A busy host acknowledges late, which causes retransmissions too, but leaves no gap. */
static bool has_gaps(const struct result *result)
{
    return has_counted(result, SIDE_SERVER, COUNTS_GAPS) ||
           has_counted(result, SIDE_CLIENT, COUNTS_GAPS);
}

bool result_trial_shows_loss(const struct result *result)
{
    return reading_or(result->metrics.of[METRIC_RETRANSMITS], 0) > 0 && has_gaps(result);
}

static void describe_warning(const struct result *result, struct trial *trial, struct error *why)
{
    int64_t retransmits = unbounded(result, METRIC_RETRANSMITS, PARAM_MAX_RETRANSMITS),
            link_errors = unbounded(result, METRIC_LINK_ERRORS, PARAM_MAX_LINK_ERRORS);
    if (!retransmits && !link_errors)
        return;
    trial->type = FAILURE_WARNING;
    trial->cause = CAUSE_PACKET_LOSS;
    trial->needs_suspect = link_errors || has_gaps(result);
    error_set(why, CAUSE_PACKET_LOSS, "%s passed with %" PRId64 " retransmission%s", result->id,
              retransmits, PLURAL(retransmits));
    if (link_errors)
        error_append(why, " and %" PRId64 " link error%s", link_errors, PLURAL(link_errors));
    error_advise(why,
                 "Read the error and discard counters of the switch ports on its path. To fail "
                 "such results, set max_retransmits or max_link_errors.");
}

static size_t count_ports_with_mtu(const struct run_state *run, size_t index, int mtu)
{
    size_t rails = run->config->rails->count, count = 0;
    for (size_t other = index % rails; other < run->endpoint_count; other += rails)
        count += run->endpoints[other].port && run->endpoints[other].port->mtu == mtu;
    return count;
}

/* A port is watched if its partner's MTU is commoner on its own rail, or as common and larger. */
static void watch_odd_mtu(struct run_state *run, const struct pair *pair, int end)
{
    const struct port *port = pair->ends[end].port, *partner = pair->ends[!end].port;
    if (!port || !partner || port->mtu == partner->mtu)
        return;
    size_t own = count_ports_with_mtu(run, pair->indexes[end], port->mtu),
           other = count_ports_with_mtu(run, pair->indexes[end], partner->mtu);
    if (own > other || (own == other && port->mtu > partner->mtu))
        return;
    struct error why;
    error_set(&why, CAUSE_MTU_MISMATCH, "Its active MTU is %d, and that of %s is %d", port->mtu,
              endpoint_label(&pair->ends[!end]).text, partner->mtu);
    error_advise(&why, "Give all ports of a rail the same MTU.");
    fault_isolation_watch_port(&run->isolation, pair->indexes[end], &why);
}

static bool is_uneven(const struct pair *pair, const struct result *result)
{
    if (!pair->ends[0].port || !pair->ends[1].port || speed_of(&result->metrics).is_latency)
        return false;
    int64_t server = capacity_of_port(pair->ends[0].port),
            client = capacity_of_port(pair->ends[1].port);
    return MIN(server, client) < MAX(server, client) / 10 * 9;
}

/* rdma_cm's own messages, and a probe that checks the class, take ways of their own. And a slow
 * result that was not run alone may have met another pair's flow. Two directions that run at once
 * share their ports' counters. */
static struct trial_flows flows_of(const struct result *result, struct trial_facts facts)
{
    const struct used_labels *labels = &result->labels;
    bool by_flow = result->flows.count && !result->flows_are_probed;
    return (struct trial_flows){
        *labels, result->flows, by_flow, .class = flow_key_class(&result->params),
        .has_others = labels->support != LABEL_HONOURED ||
                      labels->connections > MIN(labels->from[0].count, labels->from[1].count) ||
                      !labels->connections || result->params.value[PARAM_SL] == UNSET ||
                      result->params.value[PARAM_CONNECT] == CONNECT_CM ||
                      result->cause == CAUSE_TOS_REWRITTEN || facts.under_load ||
                      (params_go_both_ways(&result->params) && !facts.is_retest &&
                       reading_or(result->metrics.of[METRIC_RETRANSMITS], 0) > 0) ||
                      (facts.only_slow && !facts.is_retest && !facts.was_slow_in_round)};
}

void result_trial_note(struct run_state *run, const struct pair *pair, const struct result *result,
                       struct trial_facts facts)
{
    /* An isolation test's passes and failures say nothing of which part is broken. */
    if (result->params.value[PARAM_EXPECTED_CAUSE] != UNSET)
        return;
    struct trial trial = {{pair->indexes[0], pair->indexes[1]},
                          NO_EVIDENCE,
                          .is_retest = facts.is_retest,
                          .shows_warnings = !facts.is_retest || facts.replaces_result,
                          .results = !facts.is_retest,
                          .is_uneven = is_uneven(pair, result)};
    const struct trial_flows flows = flows_of(result, facts);
    if (result->had_workers && ports_are_routed(pair->ends[0].port, pair->ends[1].port))
        trial.flows = &flows;
    struct error why;
    /* Only slow pairs get a second try, so its pass would flatter their ports: the round counts. */
    if (result->status == STATUS_PASS && facts.was_slow_in_round) {
        trial.type = FAILURE_SPEED;
        trial.cause = CAUSE_BELOW_THRESHOLD;
        trial.results = 0;
        error_set(&why, trial.cause, "%s was slow in its round, and passed in a retest",
                  result->id);
        error_advise(&why, "Look for what it shares with other ports, such as a PCIe slot, and for "
                           "other jobs' load.");
        fault_isolation_note(&run->isolation, &trial, &why);
        return;
    }
    if (result->status == STATUS_PASS) {
        trial.type = NO_FAILURE;
        if (trial.shows_warnings)
            describe_warning(result, &trial, &why);
        if (!facts.is_retest) {
            watch_odd_mtu(run, pair, SIDE_SERVER);
            watch_odd_mtu(run, pair, SIDE_CLIENT);
        }
    } else if (result->status == STATUS_FAIL && !facts.local_fault &&
               !known_failures_find(run->config->known_failures, result->id, result->cause)) {
        result_get_error(result, &why);
        trial.type = facts.under_load ? FAILURE_UNDER_LOAD
                     : facts.unjudged ? FAILURE_UNJUDGED
                                      : failure_type_of(why.cause, facts.only_slow);
        trial.cause = why.cause;
        /* A round of retests may itself fill a shared slot, or a spine that is oversubscribed. */
        trial.needs_suspect = !(facts.is_retest && facts.only_slow) || facts.was_slow_alone;
        trial.lacks_retest = facts.lacks_retest;
    }
    bool failed = trial.type < FAILURE_TYPES;
    for (int end = 0; end < ENDS && (trial.type == FAILURE_BOUND || trial.type == FAILURE_WARNING);
         end++)
        trial.link_errors[end] = has_counted(result, end, COUNTS_LINK_ERRORS);
    fault_isolation_note(&run->isolation, &trial, failed ? &why : NULL);
}
