#include "diagnosis/expectations.h"

#include <inttypes.h>
#include <sys/param.h>

static struct quantity plain_number(int64_t number)
{
    struct quantity shown;
    snprintf(shown.text, sizeof(shown.text), "%" PRId64, number);
    return shown;
}

struct bound {
    enum param_id id;
    bool is_floor;
    int64_t measured; /* or UNSET */
    struct quantity (*show)(int64_t);
    const char *unmeasured; /* why it may be */
    enum cause cause;
};

/* A miss is added to those in `error`. False if it cannot be judged. */
static bool judge(const struct bound *bound, int64_t asked, int64_t rate, struct error *error)
{
    const char *name = param_row(bound->id)->name;
    int64_t share = param_share(asked);
    int64_t wanted = share ? (int64_t)((double)rate * (double)share / WHOLE) : asked;
    if (bound->measured == UNSET || (share && rate <= 0)) {
        error_set(error, CAUSE_UNKNOWN, "%s cannot be judged: %s", name,
                  bound->measured == UNSET ? bound->unmeasured : "a port does not tell its rate");
        error_advise(error,
                     "Take %s out of this case, or run it where that can be read. A device that is "
                     "shared into another network namespace shows no counters.",
                     name);
        return false;
    }
    if (bound->is_floor ? bound->measured >= wanted : bound->measured <= wanted)
        return true;
    error_append(error, "%s%s wants %s", error->cause ? "; " : "", name, bound->show(wanted).text);
    if (share)
        error_append(error, " (%s of %s)", param_spell(bound->id, asked).text,
                     units_rate(rate).text);
    error_append(error, ", and %s was measured", bound->show(bound->measured).text);
    error->cause = error->cause ? error->cause : bound->cause;
    return true;
}

bool expectations_check(const struct evidence *evidence, struct error *error)
{
    const struct port *server = evidence->sides[SIDE_SERVER].end.port,
                      *client = evidence->sides[SIDE_CLIENT].end.port;
    const cJSON *metrics = evidence_metrics(evidence);
    static const char untimed[] = "it was not measured", uncounted[] = "a port has no such counter";
    /* A retransmission comes first, since it would explain a slow case too. */
    const struct bound bounds[] = {
        {PARAM_MAX_RETRANSMITS, false, evidence_retransmits(evidence), plain_number, uncounted,
         CAUSE_PACKET_LOSS},
        {PARAM_MAX_LINK_ERRORS, false, evidence_link_errors(evidence), plain_number, uncounted,
         CAUSE_BELOW_THRESHOLD},
        {PARAM_MIN_MTU, true, server && client ? MIN(server->mtu, client->mtu) : UNSET,
         plain_number, "an end has no RDMA port", CAUSE_BELOW_THRESHOLD},
        {PARAM_MIN_BANDWIDTH, true, json_int(metrics, "bandwidth_bps", UNSET), units_rate, untimed,
         CAUSE_BELOW_THRESHOLD},
        {PARAM_MAX_LATENCY_P50, false, json_int(metrics, "latency_p50_ns", UNSET), units_duration,
         untimed, CAUSE_BELOW_THRESHOLD},
        {PARAM_MAX_LATENCY_P99, false, json_int(metrics, "latency_p99_ns", UNSET), units_duration,
         untimed, CAUSE_BELOW_THRESHOLD},
    };
    struct error missed = {0}, unjudged = {0};
    for (const struct bound *bound = bounds; bound < bounds + LENGTH(bounds); bound++) {
        int64_t asked = evidence->params->value[bound->id];
        struct error judged = missed;
        if (asked != UNSET)
            *(judge(bound, asked, server && client ? MIN(server->rate, client->rate) : 0, &judged)
                  ? &missed
                  : &unjudged) = judged;
    }
    *error = missed.cause ? missed : unjudged;
    return !error->cause;
}
