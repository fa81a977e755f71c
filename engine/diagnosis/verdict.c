#include "diagnosis/verdict.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

struct tally evidence_total(const struct evidence *evidence)
{
    struct tally total = {0};
    for (int side = 0; side < evidence->side_count; side++) {
        const struct tally *tally = &evidence->sides[side].outcome.tally;
        total.sent += tally->sent;
        total.received += tally->received;
        total.bytes_received += tally->bytes_received;
        total.bytes_verified += tally->bytes_verified;
    }
    return total;
}

int64_t evidence_lost(const struct evidence *evidence)
{
    struct tally total = evidence_total(evidence);
    for (int side = 0; side < evidence->side_count; side++)
        if (!evidence->sides[side].reported || evidence->sides[side].outcome.error.cause)
            return UNSET;
    return MAX(total.sent * shape_copies(&evidence->shape, evidence->params) - total.received, 0);
}

static struct quantity role_of(const struct evidence *evidence, int side)
{
    struct quantity role;
    snprintf(role.text, sizeof(role.text), "%s", side_name(side));
    if (side != SIDE_SERVER && evidence->side_count > ENDS)
        snprintf(role.text, sizeof(role.text), "%s %d", side_name(side), side);
    return role;
}

struct label evidence_label(const struct evidence *evidence, int side)
{
    struct label label;
    snprintf(label.text, sizeof(label.text), "%s (%s)",
             endpoint_label(&evidence->sides[side].end).text, role_of(evidence, side).text);
    return label;
}

static bool blame(const struct evidence *evidence, int side, const struct error *failure,
                  struct error *error)
{
    *error = *failure;
    if (side >= 0)
        error_prepend(error, "%s: ", evidence_label(evidence, side).text);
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
    for (int side = 0; side < evidence->side_count; side++)
        if (evidence->sides[side].death.cause && may_be_an_echo(evidence->first.cause))
            return blame(evidence, side, &evidence->sides[side].death, error);

    for (int side = 0; side < evidence->side_count; side++)
        if (evidence->sides[side].outcome.error.cause == CAUSE_PORT_DOWN &&
            may_be_an_echo(evidence->first.cause))
            return blame(evidence, side, &evidence->sides[side].outcome.error, error);

    blame(evidence, evidence->first_side, &evidence->first, error);
    for (int side = 0; side < evidence->side_count && cause_status(error->cause) == STATUS_FAIL &&
                       may_be_an_echo(error->cause);
         side++) {
        const char *waiting = strstr(evidence->sides[side].outcome.error.message, "waiting for");
        if (side != evidence->first_side && waiting && side <= SIDE_CLIENT)
            error_append(error, "; the %s was %s", side_name(side), waiting);
    }
    return false;
}

static bool check_reports(const struct evidence *evidence, struct error *error)
{
    for (int side = 0; side < evidence->side_count; side++) {
        const struct testimony *testimony = &evidence->sides[side];
        struct error doubt = testimony->death.cause ? testimony->death : testimony->outcome.error;
        if (!doubt.cause && !testimony->reported)
            error_set(&doubt, CAUSE_WORKER_CRASHED, "the worker ended without a report");
        if (doubt.cause)
            return blame(evidence, side, &doubt, error);
    }
    return true;
}

/* What the others sent to this side. The server's sends are shared among its clients, unless they
 * go to a group. */
static int64_t due_at(const struct evidence *evidence, int side)
{
    int64_t by_server = evidence->sides[SIDE_SERVER].outcome.tally.sent;
    if (side == SIDE_SERVER)
        return evidence_total(evidence).sent - by_server;
    return by_server * shape_copies(&evidence->shape, evidence->params) /
           (evidence->side_count - 1);
}

static bool check_loss(const struct evidence *evidence, struct error *error)
{
    int64_t lost = evidence_lost(evidence);
    int64_t allowed =
        params_allowed_loss(evidence->params, shape_deliveries(&evidence->shape, evidence->params));
    if (!shape_is_lossy(&evidence->shape) || lost == 0)
        return true;
    error_set(error, CAUSE_NONE, "%s", "");
    bool silence = false;
    for (int side = 0; side < evidence->side_count; side++) {
        int64_t due = due_at(evidence, side),
                received = evidence->sides[side].outcome.tally.received;
        if (received < due)
            error_append(error,
                         "%s%s: %" PRId64 " of the %" PRId64 " messages sent to it were lost",
                         *error->message ? "; " : "", evidence_label(evidence, side).text,
                         due - received, due);
        silence |= due > 0 && received == 0;
    }
    /* Where nothing crossed at all, the path may as well be cut or blocked. */
    if (evidence_total(evidence).received == 0) {
        error->cause = CAUSE_UNKNOWN;
    } else if (lost > allowed || silence) {
        error->cause = CAUSE_PACKET_LOSS;
        if (lost > allowed)
            error_append(error, "; max_loss allows %" PRId64, allowed);
    }
    return !error->cause;
}

/* No side said that it failed. That is not yet proof that it passed. Only a loss that was allowed
 * may leave a count short. */
static bool check_proof(const struct evidence *evidence, int side, struct error *error)
{
    const struct tally *tally = &evidence->sides[side].outcome.tally;
    struct quota quota = shape_quota(&evidence->shape, evidence->params, side);
    int64_t size = evidence->params->value[PARAM_SIZE],
            verify = evidence->params->value[PARAM_VERIFY];
    int64_t slack = shape_is_lossy(&evidence->shape) ? evidence_lost(evidence) : 0;
    struct error doubt = {0};
    if (tally->connections != quota.connections)
        error_set(&doubt, CAUSE_UNKNOWN, "it made %" PRId64 " of %" PRId64 " connections",
                  tally->connections, quota.connections);
    else if (tally->sent > quota.sent || tally->sent < quota.sent - slack ||
             tally->received > due_at(evidence, side) || tally->received < quota.received - slack ||
             (double)tally->bytes_received != (double)tally->received * (double)size)
        error_set(&doubt, CAUSE_UNKNOWN,
                  "it sent %" PRId64 " of %" PRId64 " messages, and received %" PRId64
                  " of %" PRId64 " (%" PRId64 " bytes)",
                  tally->sent, quota.sent, tally->received, quota.received, tally->bytes_received);
    else if (verify == VERIFY_ALL
                 ? tally->bytes_verified != tally->bytes_received
                 : verify == VERIFY_SAMPLE && tally->bytes_verified < tally->received)
        error_set(&doubt, CAUSE_UNKNOWN, "it compared %" PRId64 " of %" PRId64 " bytes",
                  tally->bytes_verified, tally->bytes_received);
    return !doubt.cause || blame(evidence, side, &doubt, error);
}

static int64_t slower_rate(const struct evidence *evidence)
{
    const struct port *server = evidence->sides[SIDE_SERVER].end.port,
                      *client = evidence->sides[SIDE_CLIENT].end.port;
    return server && client ? MIN(server->rate, client->rate) : 0;
}

const cJSON *evidence_metrics(const struct evidence *evidence)
{
    const cJSON *servers = evidence->sides[SIDE_SERVER].outcome.metrics;
    return servers->child ? servers : evidence->sides[SIDE_CLIENT].outcome.metrics;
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
    int64_t rate = slower_rate(evidence);
    error_set(error, CAUSE_NONE, "%s", "");
    for (size_t i = 0; i < LENGTH(bounds); i++) {
        const char *name = param_row(bounds[i].id)->name;
        int64_t asked = evidence->params->value[bounds[i].id], share = param_share(asked);
        int64_t wanted = share ? (int64_t)((double)rate * (double)share / WHOLE) : asked;
        int64_t measured = json_int(evidence_metrics(evidence), bounds[i].metric, UNSET);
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
    if (!check_reports(evidence, error) || !check_loss(evidence, error))
        return false;
    for (int side = 0; side < evidence->side_count; side++)
        if (!check_proof(evidence, side, error))
            return false;
    return check_expectations(evidence, error);
}
