#include "diagnosis/link_evidence.h"

#include <math.h>

bool crossing_is_own(const struct flow_ranking *ranking, const struct crossing *crossing,
                     const struct ranked_part *ranked)
{
    return ranked->is_proven_by_hops ? flow_parts_have(&crossing->parts, ranked->part)
                                     : flow_ranking_is_own(ranking, crossing, ranked->part);
}

bool link_fails_for_several_leaves(const struct flow_ranking *ranking,
                                   const struct ranked_part *ranked)
{
    const struct topology *topology = ranking->topology;
    bool up = link_leads_up(topology, ranked->part);
    int first = NO_SWITCH;
    for (const struct crossing *each = ranking->crossings;
         each < ranking->crossings + ranking->crossing_count; each++) {
        struct flow_key flow = each->flow->key;
        int far = topology_leaf(topology, up ? flow.to : flow.from);
        if (!each->tally.failures || each->flow->both_ways ||
            !crossing_is_own(ranking, each, ranked) || far == NO_SWITCH ||
            flow_path(topology, flow).link_count != 2)
            continue;
        if (first != NO_SWITCH && far != first)
            return true;
        first = far;
    }
    return false;
}

void link_evidence_add_own(const struct flow_ranking *ranking, const struct ranked_part *ranked,
                           struct link_evidence *evidence)
{
    struct link_finding *finding = &evidence->finding;
    struct flow_fate *mean = &finding->mean;
    int seen = 0, timed = 0;
    for (const struct crossing *each = ranking->crossings;
         each < ranking->crossings + ranking->crossing_count; each++) {
        if (!crossing_is_own(ranking, each, ranked))
            continue;
        finding->own = tally_plus(finding->own, each->tally);
        if (each->flow->is_fresh)
            evidence->fresh = tally_plus(evidence->fresh, each->tally);
        if (!each->tally.failures)
            continue;
        const struct flow_fate *fate = &each->flow->first;
        evidence->again = tally_plus(evidence->again, each->flow->again[ranking->fault]);
        seen += each->parts.is_complete;
        finding->failed[finding->failed_count++ % FAILED_FLOWS_KEPT] = each->flow->key;
        finding->flows_go_both_ways = each->flow->both_ways;
        mean->lost += fate->lost;
        mean->corrupt += fate->corrupt;
        mean->speed += fate->speed;
        mean->usual_speed += fate->usual_speed;
        timed += fate->speed > 0;
        mean->dscp = fate->dscp;
    }
    evidence->is_seen =
        2 * seen > finding->own.failures || link_fails_for_several_leaves(ranking, ranked) ||
        (ranking->fault == FLOW_DEAD &&
         ranking->topology->switches[topology_link_to(ranking->topology, ranked->part)]
             .is_unreached);
    mean->lost /= fmax(finding->own.trials, 1);
    mean->corrupt /= fmax(finding->own.trials, 1);
    mean->speed /= timed ? timed : 1;
    mean->usual_speed /= timed ? timed : 1;
}

static bool has_a_link(const struct topology *topology, const struct flow_parts *parts)
{
    for (int at = 0; at < parts->count; at++)
        if (part_is_link(topology, parts->list[at]))
            return true;
    return false;
}

struct tally link_evidence_add_others(const struct flow_ranking *ranking,
                                      struct link_finding *finding)
{
    bool *crossed = xcalloc(ranking->topology->cable_count, sizeof(bool));
    struct tally all = {0}, opposite = {0};
    for (const struct crossing *each = ranking->crossings;
         each < ranking->crossings + ranking->crossing_count; each++) {
        if (flow_parts_have(&each->parts, link_opposite(finding->link)))
            opposite = tally_plus(opposite, each->tally);
        if (each->suspects || flow_parts_have(&each->parts, finding->link) ||
            (!each->parts.is_complete &&
             (flow_may_cross(ranking->topology, each->flow->key, finding->link) ||
              flow_may_cross(ranking->topology, each->flow->key, link_opposite(finding->link)))))
            continue;
        all = tally_plus(all, each->tally);
        if (each->parts.stays_in_leaf || !has_a_link(ranking->topology, &each->parts) ||
            flow_parts_have(&each->parts, link_opposite(finding->link)))
            continue;
        finding->others = tally_plus(finding->others, each->tally);
        for (int at = 0; at < each->parts.count; at++) {
            int part = each->parts.list[at];
            if (part_is_link(ranking->topology, part) && !crossed[link_cable(part)]) {
                crossed[link_cable(part)] = true;
                finding->other_cables++;
            }
        }
    }
    free(crossed);
    finding->spares_opposite = opposite.trials >= FEWEST_VANISHED && !opposite.failures;
    if (!finding->others.trials)
        finding->others = all;
    return all;
}

bool link_clears_part(const struct flow_ranking *ranking, const struct link_finding *finding,
                      int part)
{
    return tally_log_chance(finding->own, ranking->quiet[part]) <= log(LINK_TO_CLEAR_RIVAL);
}

struct tally link_tally_witnesses(const struct flow_ranking *ranking,
                                  const struct link_finding *finding, int at_switch)
{
    const struct topology *topology = ranking->topology;
    struct tally witnesses = {0};
    for (const struct crossing *each = ranking->crossings;
         each < ranking->crossings + ranking->crossing_count; each++) {
        bool tells = each->flow->is_fresh && each->parts.is_complete &&
                     flow_ranking_is_own(ranking, each, finding->link);
        for (int at = 0; at < each->parts.count && tells; at++) {
            int part = each->parts.list[at];
            tells =
                (part_is_link(topology, part) && (link_cable(part) == link_cable(finding->link) ||
                                                  link_touches(topology, part, at_switch))) ||
                link_clears_part(ranking, finding, part);
        }
        if (tells)
            witnesses = tally_plus(witnesses, each->tally);
    }
    return witnesses;
}

void link_evidence_find_rivals(const struct flow_ranking *ranking, const struct ranked_part *ranked,
                               struct link_evidence *evidence)
{
    struct link_finding *finding = &evidence->finding;
    int *shared = xcalloc(part_count(ranking->topology), sizeof(int)), complete = 0;
    for (const struct crossing *each = ranking->crossings;
         each < ranking->crossings + ranking->crossing_count; each++) {
        if (!each->tally.failures || !each->parts.is_complete ||
            !crossing_is_own(ranking, each, ranked))
            continue;
        complete++;
        for (int at = 0; at < each->parts.count; at++)
            shared[each->parts.list[at]]++;
    }
    for (int part = 0; complete && (size_t)part < part_count(ranking->topology); part++) {
        if (shared[part] < complete || part == finding->link ||
            link_clears_part(ranking, finding, part))
            continue;
        if (part == link_opposite(finding->link)) {
            finding->either_way = true;
            continue;
        }
        evidence->lacks_flows |= !ranking->quiet[part].trials;
        if (!part_is_link(ranking->topology, part))
            finding->may_be_port = true;
        else if (evidence->rival_count < MOST_RIVALS)
            evidence->rivals[evidence->rival_count++] = part;
    }
    if (evidence->rival_count)
        finding->rival = evidence->rivals[0];
    free(shared);
}
