#include "diagnosis/verdict.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

struct tally evidence_total(const struct evidence *evidence)
{
    struct tally total = {0};
    for (int side = 0; side < SIDES; side++) {
        const struct tally *tally = &evidence->sides[side].outcome.tally;
        total.sent += tally->sent;
        total.received += tally->received;
        total.bytes_received += tally->bytes_received;
        total.bytes_verified += tally->bytes_verified;
    }
    return total;
}

static bool blame(const struct evidence *evidence, int side, const struct error *failure,
                  struct error *error)
{
    *error = *failure;
    if (side >= 0)
        error_prepend(error, "%s (%s): ", endpoint_label(&evidence->sides[side].end).text,
                      side_name(side));
    return false;
}

/* What a side sees when the other has died, or a port has. */
static bool may_be_an_echo(enum cause cause)
{
    return cause == CAUSE_UNKNOWN || cause == CAUSE_TIMEOUT || cause == CAUSE_UNREACHABLE ||
           cause_status(cause) == STATUS_SKIP;
}

static bool explain_failure(const struct evidence *evidence, struct error *error)
{
    for (int side = 0; side < SIDES; side++)
        if (evidence->sides[side].death.cause && may_be_an_echo(evidence->first.cause))
            return blame(evidence, side, &evidence->sides[side].death, error);

    for (int side = 0; side < SIDES; side++)
        if (evidence->sides[side].outcome.error.cause == CAUSE_PORT_DOWN &&
            may_be_an_echo(evidence->first.cause))
            return blame(evidence, side, &evidence->sides[side].outcome.error, error);

    blame(evidence, evidence->first_side, &evidence->first, error);
    for (int side = 0;
         side < SIDES && cause_status(error->cause) == STATUS_FAIL && may_be_an_echo(error->cause);
         side++) {
        const char *waiting = strstr(evidence->sides[side].outcome.error.message, "waiting for");
        if (side != evidence->first_side && waiting)
            error_append(error, "; the %s was %s", side_name(side), waiting);
    }
    return false;
}

/* No side said that it failed. That is not yet proof that it passed. */
static bool check_proof(const struct evidence *evidence, struct error *error)
{
    int64_t each = evidence->messages / SIDES, size = evidence->params->value[PARAM_SIZE];
    int64_t verify = evidence->params->value[PARAM_VERIFY];
    for (int side = 0; side < SIDES; side++) {
        const struct testimony *testimony = &evidence->sides[side];
        const struct tally *tally = &testimony->outcome.tally;
        struct error doubt = testimony->death.cause ? testimony->death : testimony->outcome.error;
        if (doubt.cause)
            return blame(evidence, side, &doubt, error);
        if (!testimony->reported)
            error_set(&doubt, CAUSE_WORKER_CRASHED, "the worker ended without a report");
        else if (each <= 0 || tally->sent != each || tally->received != each ||
                 (double)tally->bytes_received != (double)each * (double)size)
            error_set(&doubt, CAUSE_UNKNOWN,
                      "it sent %" PRId64 " and received %" PRId64 " messages (%" PRId64
                      " bytes), of %" PRId64 " each way",
                      tally->sent, tally->received, tally->bytes_received, each);
        else if (verify == VERIFY_ALL ? tally->bytes_verified != tally->bytes_received
                                      : verify == VERIFY_SAMPLE && tally->bytes_verified <= 0)
            error_set(&doubt, CAUSE_UNKNOWN, "it compared %" PRId64 " of %" PRId64 " bytes",
                      tally->bytes_verified, tally->bytes_received);
        if (doubt.cause)
            return blame(evidence, side, &doubt, error);
    }
    return true;
}

static bool check_expectations(const struct evidence *evidence, struct error *error)
{
    static const struct {
        enum param_id id;
        const char *metric;
        bool is_floor;
        struct quantity (*show)(int64_t);
    } bounds[] = {
        {PARAM_MIN_BANDWIDTH, "bandwidth_bps", true, units_rate},
        {PARAM_MAX_LATENCY_P50, "latency_p50_ns", false, units_duration},
        {PARAM_MAX_LATENCY_P99, "latency_p99_ns", false, units_duration},
    };
    int64_t rate = MIN(evidence->sides[0].end.port->rate, evidence->sides[1].end.port->rate);
    error_set(error, CAUSE_NONE, "%s", "");
    for (size_t i = 0; i < LENGTH(bounds); i++) {
        const char *name = param_row(bounds[i].id)->name;
        int64_t asked = evidence->params->value[bounds[i].id], share = bandwidth_share(asked);
        int64_t wanted = share ? (int64_t)((double)rate * (double)share / WHOLE) : asked;
        int64_t measured =
            json_int(evidence->sides[SIDE_CLIENT].outcome.metrics, bounds[i].metric, UNSET);
        if (asked == UNSET)
            continue;
        if (measured == UNSET || (share && rate <= 0))
            return FAIL(error, "%s cannot be judged: %s", name,
                        measured == UNSET ? "it was not measured"
                                          : "a port does not tell its rate");
        if (bounds[i].is_floor ? measured >= wanted : measured <= wanted)
            continue;
        error_append(error, "%s%s wants %s", error->cause ? "; " : "", name,
                     bounds[i].show(wanted).text);
        if (share)
            error_append(error, " (%s of %s)", param_spell(bounds[i].id, asked).text,
                         units_rate(rate).text);
        error_append(error, ", and %s was measured", bounds[i].show(measured).text);
        error->cause = CAUSE_BELOW_THRESHOLD;
    }
    return !error->cause;
}

bool verdict_decide(const struct evidence *evidence, struct error *error)
{
    if (evidence->first.cause)
        return explain_failure(evidence, error);
    return check_proof(evidence, error) && check_expectations(evidence, error);
}
