#include "diagnosis/flow_ranking.h"

#include <math.h>
#include <sys/param.h>

/* The chances below which luck is ruled out. */
#define TO_STAND_OUT 0.01
#define TO_CLEAR_PORT 0.01

enum {
    MOST_RANKED = 48,
    FEWEST_FRESH = 10,
    FEWEST_ALONE = 2
};

/* Takes the parts away one by one, each time the one that best explains the failures left. */
struct peeling {
    struct flow_ranking *ranking;
    struct tally *left; /* by part: its flows that are not taken */
    bool *is_out;       /* by part: it is ranked, or cleared */
    struct tally rest;
    size_t parts; /* that any flow crosses */
};

bool failures_keep_to_labels(struct tally again, struct tally all)
{
    return tally_log_chance(again, all) <= log(TO_CLEAR_PORT);
}

bool flow_ranking_is_own(const struct flow_ranking *ranking, const struct crossing *crossing,
                         int part)
{
    return crossing->suspects == ranking->stands_out[part] &&
           flow_parts_have(&crossing->parts, part);
}

bool flow_ranking_is_masked(const struct flow_ranking *ranking, struct flow_key flow,
                            const struct flow_parts *parts)
{
    for (int at = 0; at < parts->count; at++)
        if (ranking->masks[parts->list[at]])
            return true;
    if (!ranking->by_own_test)
        return false;
    /* The case's own test also suffers where its acknowledgements are lost, on their own way. */
    unsigned faults = 1U << FLOW_DEAD | (ranking->fault == FLOW_CORRUPT ? 0 : 1U << FLOW_LOSSY);
    const struct link_finding *back =
        link_findings_crossed(ranking->earlier, ranking->topology, flow_key_opposite(flow), faults);
    return back && !back->is_watched;
}

/* Loss makes the case's own test slow, while `paths` times only the flows that lose nothing. */
static bool masks_fault(const struct flow_ranking *ranking, const struct link_finding *finding)
{
    if (ranking->by_own_test && ranking->fault == FLOW_SLOW && finding->fault == FLOW_LOSSY)
        return true;
    return finding->fault == ranking->fault ||
           (finding->fault < ranking->fault && finding->fault <= FLOW_TOO_BIG);
}

/* By part. The caller frees it. */
static bool *find_proven_links(const struct flow_ranking *ranking)
{
    const struct topology *topology = ranking->topology;
    bool *is_bad = xcalloc(part_count(topology), sizeof(bool));
    for (size_t i = 0; i < ranking->earlier->count; i++) {
        const struct link_finding *each = &ranking->earlier->list[i];
        if (!masks_fault(ranking, each) || each->is_watched)
            continue;
        is_bad[each->link] |= each->proven;
        struct blamed_switch blamed = link_findings_switch(ranking->earlier, topology, each->link);
        for (int at = 0; blamed.proven && at < topology->switches[blamed.number].link_count; at++) {
            int link = topology->switches[blamed.number].links[at];
            is_bad[link] = is_bad[link_opposite(link)] = true;
        }
    }
    return is_bad;
}

/* `paths` holds a flow to the fastest of its pair, which may be slow itself. So one that passed
 * tells nothing unless it beats those that were slow again and again. */
static int64_t speed_to_beat(const struct flow_ranking *ranking)
{
    int64_t speed = 0;
    for (size_t i = 0;
         i < ranking->log->count && ranking->fault == FLOW_SLOW && !ranking->by_own_test; i++) {
        const struct flow_trial *flow = ranking->log->list[i];
        if (flow->first.has & 1U << FLOW_SLOW && flow->again[FLOW_SLOW].failures &&
            !tally_passes(flow->again[FLOW_SLOW]))
            speed = MAX(speed, flow->first.speed);
    }
    return speed + speed / 10;
}

static void list_crossings(struct peeling *peeling)
{
    struct flow_ranking *ranking = peeling->ranking;
    int64_t to_beat = speed_to_beat(ranking);
    ranking->masks = find_proven_links(ranking);
    ranking->crossings = xcalloc(ranking->log->count, sizeof(*ranking->crossings));
    for (size_t i = 0; i < ranking->log->count; i++) {
        const struct flow_trial *flow = ranking->log->list[i];
        struct flow_parts parts = flow_parts_of(ranking->topology, flow->key, flow->both_ways);
        unsigned tells = flow->first.has | (flow->first.speed >= to_beat ? flow->first.lacks : 0);
        if (!(tells & 1U << ranking->fault) || flow_ranking_is_masked(ranking, flow->key, &parts))
            continue;
        struct crossing *crossing = &ranking->crossings[ranking->crossing_count++];
        *crossing = (struct crossing){flow, parts,
                                      .tally = {1, (flow->first.has & 1U << ranking->fault) != 0}};
        peeling->rest = tally_plus(peeling->rest, crossing->tally);
        for (int at = 0; at < crossing->parts.count; at++) {
            struct tally *left = &peeling->left[crossing->parts.list[at]];
            peeling->parts += !left->trials;
            *left = tally_plus(*left, crossing->tally);
        }
    }
}

/* A port's own fault spares no partner and no label. A bad member of a bond does spare labels, but
 * also fails flows that cross no link. */
static bool port_is_cleared(const struct peeling *peeling, struct ranked_part *port)
{
    const struct flow_ranking *ranking = peeling->ranking;
    size_t index = part_port(ranking->topology, port->part),
           count = ranking->topology->endpoint_count;
    struct tally *partners = xcalloc(count, sizeof(*partners)), own = peeling->left[port->part],
                 again = {0};
    port->own = own;
    for (const struct crossing *each = ranking->crossings;
         each < ranking->crossings + ranking->crossing_count; each++) {
        if (each->taken || !flow_parts_have(&each->parts, port->part))
            continue;
        struct flow_key key = each->flow->key;
        struct tally *partner = &partners[key.from == index ? key.to : key.from];
        port->failed_partners += each->tally.failures && !partner->failures;
        *partner = tally_plus(*partner, each->tally);
        if (each->parts.stays_in_leaf)
            port->in_leaf = tally_plus(port->in_leaf, each->tally);
        if (each->tally.failures)
            again = tally_plus(again, each->flow->again[ranking->fault]);
    }
    bool is_cleared = failures_keep_to_labels(again, own);
    for (size_t i = 0; i < count; i++)
        is_cleared |=
            partners[i].trials && !partners[i].failures &&
            tally_log_chance(tally_minus(own, partners[i]), partners[i]) <= log(TO_CLEAR_PORT);
    free(partners);
    return is_cleared && port->in_leaf.failures < 2;
}

/* Its fate then says nothing against its ports. */
static bool may_cross_unseen(const struct topology *topology, const struct crossing *crossing,
                             int part)
{
    struct flow_key key = crossing->flow->key;
    return !crossing->parts.is_complete && part_is_link(topology, part) &&
           (flow_may_cross(topology, key, part) ||
            (crossing->flow->both_ways && flow_may_cross(topology, flow_key_opposite(key), part)));
}

/* Returns the chance that it would stand out from the rest by luck. */
static double take(struct peeling *peeling, const struct ranked_part *ranked)
{
    struct flow_ranking *ranking = peeling->ranking;
    struct tally own = peeling->left[ranked->part];
    *APPEND(ranking->list, ranking->count) = *ranked;
    peeling->is_out[ranked->part] = true;
    peeling->rest = tally_minus(peeling->rest, own);
    for (struct crossing *each = ranking->crossings;
         each < ranking->crossings + ranking->crossing_count; each++) {
        if (each->taken)
            continue;
        if (!flow_parts_have(&each->parts, ranked->part)) {
            each->is_unclear = may_cross_unseen(ranking->topology, each, ranked->part);
            if (!each->is_unclear)
                continue;
            peeling->rest = tally_minus(peeling->rest, each->tally);
        }
        each->taken = true;
        for (int at = 0; at < each->parts.count; at++)
            peeling->left[each->parts.list[at]] =
                tally_minus(peeling->left[each->parts.list[at]], each->tally);
    }
    return tally_log_chance(own, peeling->rest) + log_ways(peeling->parts, 1);
}

/* Of a link and a port that do equally badly it is the link, which hop probes can then clear. */
static int find_worst(const struct peeling *peeling)
{
    int worst = -1;
    double highest = 0;
    for (size_t part = 0; part < part_count(peeling->ranking->topology); part++) {
        double score = peeling->left[part].failures * tally_rate(peeling->left[part]);
        if (!peeling->is_out[part] && score > highest) {
            highest = score;
            worst = (int)part;
        }
    }
    return worst;
}

static const struct hop_verdict *find_hop(const struct flow_ranking *ranking, int part)
{
    for (size_t i = 0; i < ranking->hop_count; i++)
        if (ranking->hops[i].link == part)
            return &ranking->hops[i];
    return NULL;
}

/* Returns how many stand out: the longest run of the worst whose last is worse than the rest. */
static size_t peel(struct peeling *peeling)
{
    struct flow_ranking *ranking = peeling->ranking;
    for (const struct hop_verdict *hop = ranking->hops; hop < ranking->hops + ranking->hop_count;
         hop++) {
        if (hop->state == HOP_BAD && !peeling->is_out[hop->link])
            take(peeling, &(struct ranked_part){hop->link, .hop = hop});
        peeling->is_out[hop->link] |= hop->state == HOP_GOOD || hop->state == HOP_PORT;
    }
    size_t standing_out = ranking->count;
    for (int part; ranking->count < MOST_RANKED && (part = find_worst(peeling)) >= 0;) {
        struct ranked_part ranked = {part, .hop = find_hop(ranking, part)};
        if (!part_is_link(ranking->topology, part) && port_is_cleared(peeling, &ranked))
            peeling->is_out[part] = true;
        else if (take(peeling, &ranked) <= log(TO_STAND_OUT))
            standing_out = ranking->count;
    }
    return standing_out;
}

static void set_standing(struct flow_ranking *ranking, struct ranked_part *ranked, bool stands_out)
{
    ranking->stands_out[ranked->part] = ranked->stands_out = stands_out;
    for (size_t i = 0; i < ranking->crossing_count; i++)
        if (flow_parts_have(&ranking->crossings[i].parts, ranked->part))
            ranking->crossings[i].suspects += stands_out ? 1 : -1;
}

/* Parts that were ranked after it may explain all of its failures. */
static bool is_needed(const struct flow_ranking *ranking, const struct ranked_part *ranked)
{
    for (size_t i = 0; i < ranking->crossing_count; i++)
        if (ranking->crossings[i].tally.failures &&
            flow_ranking_is_own(ranking, &ranking->crossings[i], ranked->part))
            return true;
    return ranked->hop && ranked->hop->state == HOP_BAD;
}

/* A probe's answer comes back by a way of its own, and may be lost in another bad link. So the
 * flows that cross only this one must fail too. Among parallel cables there always are such flows.
 */
static bool flows_agree_with_hops(const struct flow_ranking *ranking, int link)
{
    struct tally alone = {0}, shared = {0}, fresh = {0};
    for (const struct crossing *each = ranking->crossings;
         each < ranking->crossings + ranking->crossing_count; each++) {
        struct tally *sum = flow_ranking_is_own(ranking, each, link) ? &alone : &shared;
        if (flow_parts_have(&each->parts, link))
            *sum = tally_plus(*sum, each->tally);
        if (sum == &alone && each->flow->is_fresh)
            fresh = tally_plus(fresh, each->tally);
    }
    /* Nothing but its flows shows that a downlink's probes were lost on their way out. The
     * others may have run before it died, or between its outages. */
    struct tally all =
        fresh.failures >= FEWEST_FRESH && !tally_passes(fresh) ? fresh : tally_plus(alone, shared);
    if (ranking->fault == FLOW_DEAD && !link_leads_up(ranking->topology, link) &&
        find_hop(ranking, link)->probed == link && 4 * tally_passes(all) > all.trials &&
        !(hop_verdict_comes_and_goes(find_hop(ranking, link)) && alone.failures >= FEWEST_ALONE))
        return false;
    if (!shared.failures)
        return true;
    return alone.trials < FEWEST_ALONE
               ? !ranking->topology->has_parallel_cables
               : 3 * tally_rate(alone) >= tally_rate(shared) || alone.failures >= FEWEST_ALONE;
}

void flow_ranking_make(struct flow_ranking *ranking)
{
    size_t parts = part_count(ranking->topology);
    struct peeling peeling = {ranking, xcalloc(parts, sizeof(struct tally)),
                              .is_out = xcalloc(parts, sizeof(bool))};
    ranking->stands_out = xcalloc(parts, sizeof(bool));
    ranking->quiet = xcalloc(parts, sizeof(struct tally));
    list_crossings(&peeling);
    size_t standing_out = peel(&peeling);
    for (size_t i = 0; i < standing_out; i++)
        set_standing(ranking, &ranking->list[i], true);
    for (size_t i = 0; i < standing_out; i++)
        if (!is_needed(ranking, &ranking->list[i]))
            set_standing(ranking, &ranking->list[i], false);
    for (struct ranked_part *each = ranking->list; each < ranking->list + standing_out; each++)
        each->is_proven_by_hops =
            each->hop && each->hop->state == HOP_BAD && flows_agree_with_hops(ranking, each->part);
    for (const struct crossing *each = ranking->crossings;
         each < ranking->crossings + ranking->crossing_count; each++)
        for (int at = 0; at < each->parts.count && !each->suspects && !each->is_unclear; at++)
            ranking->quiet[each->parts.list[at]] =
                tally_plus(ranking->quiet[each->parts.list[at]], each->tally);
    free(peeling.left);
    free(peeling.is_out);
}

void flow_ranking_clear(struct flow_ranking *ranking)
{
    free(ranking->crossings);
    free(ranking->list);
    free(ranking->masks);
    free(ranking->stands_out);
    free(ranking->quiet);
    *ranking = (struct flow_ranking){0};
}
