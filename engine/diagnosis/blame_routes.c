#include "diagnosis/blame_routes.h"

#include <math.h>

/* The chances below which luck is ruled out. The first two are for the worst of all cables. */
#define TO_NAME 0.01
#define TO_CONFIRM 1e-4
#define TO_CLEAR_PORT 0.25
#define TO_CLEAR 0.01
#define TO_BE_A_SWITCH 1e-3
/* How much better one direction of a cable must explain the trials than the whole of it does. */
#define ONE_WAY_ODDS 20.0

enum {
    FEWEST_PAIRS_TO_NAME = 2,
    FEWEST_PAIRS_TO_CONFIRM = 3,
    FEWEST_FAILED_RETESTS = 2
};

struct poll {
    const struct topology *topology;
    struct route_votes votes;
    struct tally *by_link, *by_cable, *by_switch;
    size_t cables; /* that any vote crosses */
};

/* Whether no earlier part of the vote is at that place. */
static bool is_first_at(const struct poll *poll, const struct route_vote *vote, int at,
                        struct routed_place place)
{
    for (int earlier = 0; earlier < at; earlier++)
        if (route_part_is_at(poll->topology, vote->parts.list[earlier], place))
            return false;
    return true;
}

/* A leaf's own fault shows in its ports, and its uplinks' as a group. */
static void count_votes(struct poll *poll)
{
    const struct topology *topology = poll->topology;
    for (const struct route_vote *vote = poll->votes.list;
         vote < poll->votes.list + poll->votes.count; vote++) {
        for (int at = 0; at < vote->parts.count; at++) {
            int link = route_part_link(topology, vote->parts.list[at]);
            if (link == NO_LINK)
                continue;
            int cable = link_cable(link), to = topology_link_to(topology, link);
            poll->cables += !poll->by_cable[cable].trials;
            poll->by_link[link] = tally_plus(poll->by_link[link], vote->tally);
            if (is_first_at(poll, vote, at, (struct routed_place){AT_CABLE, cable}))
                poll->by_cable[cable] = tally_plus(poll->by_cable[cable], vote->tally);
            if (topology->switches[to].tier > 1 &&
                is_first_at(poll, vote, at, (struct routed_place){AT_SWITCH, to}))
                poll->by_switch[to] = tally_plus(poll->by_switch[to], vote->tally);
        }
    }
}

/* How well a fault there explains the trials. */
static double fit(const struct poll *poll, struct tally own)
{
    struct tally rest = tally_minus(poll->votes.all, own);
    return own.failures && (!rest.trials || tally_rate(own) > tally_rate(rest))
               ? tally_log_likelihood(own) + tally_log_likelihood(rest)
               : -INFINITY;
}

/* -1 if none fits. */
static int find_best(const struct poll *poll, const struct tally *tallies, size_t count)
{
    int best = -1;
    for (int i = 0; i < (int)count; i++)
        if (fit(poll, tallies[i]) > (best < 0 ? -INFINITY : fit(poll, tallies[best])))
            best = i;
    return best;
}

/* Two bad cables are named as cables. So pairs that avoid its worst two must fail as well. */
static bool fails_on_several_cables(const struct poll *poll, int number)
{
    const struct fabric_switch *node = &poll->topology->switches[number];
    struct routed_place worst[2] = {{AT_CABLE, -1}, {AT_CABLE, -1}};
    for (int rank = 0; rank < 2; rank++) {
        for (int i = 0; i < node->link_count; i++) {
            int cable = link_cable(node->links[i]), *kept = &worst[rank].number;
            if (cable != worst[0].number &&
                (*kept < 0 || poll->by_cable[cable].failures > poll->by_cable[*kept].failures))
                *kept = cable;
        }
    }
    struct tally others = {0};
    for (const struct route_vote *vote = poll->votes.list;
         vote < poll->votes.list + poll->votes.count; vote++)
        if (route_vote_crosses(poll->topology, vote, (struct routed_place){AT_SWITCH, number}) &&
            !route_vote_crosses(poll->topology, vote, worst[0]) &&
            !route_vote_crosses(poll->topology, vote, worst[1]))
            others = tally_plus(others, vote->tally);
    return tally_log_chance(others, tally_minus(poll->votes.all, poll->by_switch[number])) <=
           log(TO_BE_A_SWITCH);
}

static bool choose_place(const struct poll *poll, struct route_evidence *evidence)
{
    int cable = find_best(poll, poll->by_cable, poll->topology->cable_count),
        link = find_best(poll, poll->by_link, topology_link_count(poll->topology)),
        number = find_best(poll, poll->by_switch, poll->topology->switch_count);
    if (cable < 0)
        return false;
    evidence->place = (struct routed_place){AT_CABLE, cable};
    evidence->own = poll->by_cable[cable];
    if (link >= 0 &&
        fit(poll, poll->by_link[link]) > fit(poll, evidence->own) + log(ONE_WAY_ODDS)) {
        evidence->place = (struct routed_place){AT_LINK, link};
        evidence->own = poll->by_link[link];
    }
    if (number >= 0 && fit(poll, poll->by_switch[number]) > fit(poll, evidence->own) &&
        fails_on_several_cables(poll, number)) {
        evidence->place = (struct routed_place){AT_SWITCH, number};
        evidence->own = poll->by_switch[number];
    }
    evidence->rest = tally_minus(poll->votes.all, evidence->own);
    return true;
}

/* The trials that avoid the place. */
struct avoiding {
    struct tally *by_part;
    struct tally other_ways; /* between the leaves whose pairs fail there */
};

static struct avoiding count_avoiding(const struct poll *poll, struct route_evidence *evidence)
{
    const struct topology *topology = poll->topology;
    const struct route_vote *first = poll->votes.list, *end = first + poll->votes.count;
    struct avoiding avoiding = {xcalloc(route_part_count(topology), sizeof(struct tally)), {0}};
    for (const struct route_vote *vote = first; vote < end; vote++)
        if (vote->tally.failures && route_vote_crosses(topology, vote, evidence->place))
            evidence->is_struck[vote->leaves] = true;
    for (const struct route_vote *vote = first; vote < end; vote++) {
        if (route_vote_crosses(topology, vote, evidence->place))
            continue;
        if (evidence->is_struck[vote->leaves])
            avoiding.other_ways = tally_plus(avoiding.other_ways, vote->tally);
        for (int at = 0; at < vote->parts.count; at++) {
            struct tally *own = &avoiding.by_part[vote->parts.list[at]];
            *own = tally_plus(*own, vote->tally);
        }
    }
    return avoiding;
}

/* The failed pairs whose ports do better elsewhere, and those whose other links do too. */
struct witnesses {
    int of_ports, of_all;
    int *doubting; /* by cable: the failed pairs on which it is not cleared */
};

/* Returns whether its ports are cleared, in bit 0, and whether all its parts are, in bit 1. */
static int examine(const struct poll *poll, const struct avoiding *avoiding,
                   const struct route_vote *vote, struct route_evidence *evidence)
{
    bool has_ports = true, has_all = true;
    for (int at = 0; at < vote->parts.count; at++) {
        int part = vote->parts.list[at];
        int link = route_part_link(poll->topology, part);
        if (route_part_is_at(poll->topology, part, evidence->place) ||
            (link != NO_LINK && link_cable(link) == routed_place_cable(evidence->place)))
            continue;
        double chance = tally_log_chance(evidence->own, avoiding->by_part[part]);
        has_ports &= link != NO_LINK || chance <= log(TO_CLEAR_PORT);
        has_all &= chance <= log(TO_CLEAR);
        evidence->wanted[part] = chance > log(TO_CLEAR);
    }
    return has_ports | has_all << 1;
}

static void count_doubts(const struct poll *poll, const struct route_vote *vote,
                         const struct route_evidence *evidence, int *doubting)
{
    for (int at = 0; at < vote->parts.count; at++) {
        int link = route_part_link(poll->topology, vote->parts.list[at]);
        if (link != NO_LINK && evidence->wanted[vote->parts.list[at]] &&
            doubting[link_cable(link)] == evidence->failed_pairs - 1)
            doubting[link_cable(link)]++;
    }
}

/* A pair's two votes are next to each other. */
static struct witnesses hear_witnesses(const struct poll *poll, const struct avoiding *avoiding,
                                       struct route_evidence *evidence)
{
    struct witnesses witnesses = {.doubting = xcalloc(poll->topology->cable_count, sizeof(int))};
    const struct graph_edge *last = NULL;
    int told = 0;
    for (const struct route_vote *vote = poll->votes.list;
         vote < poll->votes.list + poll->votes.count; vote++) {
        if (!vote->tally.failures || !route_vote_crosses(poll->topology, vote, evidence->place))
            continue;
        if (vote->edge != last) {
            evidence->failed_pairs++;
            evidence->retests = tally_plus(evidence->retests, vote->edge->pair->retests);
            told = 0;
        }
        last = vote->edge;
        int tells = examine(poll, avoiding, vote, evidence) & ~told;
        told |= tells;
        witnesses.of_ports += tells & 1;
        witnesses.of_all += tells >> 1;
        count_doubts(poll, vote, evidence, witnesses.doubting);
    }
    return witnesses;
}

static bool is_only_way(const struct topology *topology, struct routed_place place)
{
    for (int end = 0, cable = routed_place_cable(place); end < ENDS && cable >= 0; end++)
        if (topology->switches[topology->cables[cable].switches[end]].link_count == 1)
            return true;
    return false;
}

/* Where packets leave the tables, one bad cable fails the pairs on every way between two leaves
 * alike. So another way must do better, unless there is none. */
static void weigh(const struct poll *poll, struct route_evidence *evidence)
{
    struct avoiding avoiding = count_avoiding(poll, evidence);
    struct witnesses witnesses = hear_witnesses(poll, &avoiding, evidence);
    double chance = tally_log_chance(evidence->own, evidence->rest);
    if (!is_only_way(poll->topology, evidence->place))
        chance = fmax(chance, tally_log_chance(evidence->own, avoiding.other_ways));
    chance += log_ways(poll->cables, 1);
    int twins = 0;
    for (int cable = 0; cable < (int)poll->topology->cable_count; cable++)
        if (witnesses.doubting[cable] == evidence->failed_pairs && twins++ < MOST_TWIN_CABLES)
            evidence->twins[evidence->twin_count++] = cable;
    evidence->leads =
        evidence->own.failures >= evidence->rest.failures &&
        (evidence->own.failures >= tally_passes(evidence->own) / 3 ||
         (!evidence->rest.failures && evidence->failed_pairs >= FEWEST_PAIRS_TO_NAME));
    evidence->likely = chance <= log(TO_NAME) && witnesses.of_ports >= FEWEST_PAIRS_TO_NAME &&
                       twins <= MOST_TWIN_CABLES;
    evidence->proven = evidence->likely && chance <= log(TO_CONFIRM) &&
                       witnesses.of_all >= FEWEST_PAIRS_TO_CONFIRM &&
                       evidence->retests.failures >= FEWEST_FAILED_RETESTS;
    free(witnesses.doubting);
    free(avoiding.by_part);
}

bool blame_routes(const struct failure_graph *graph, struct route_evidence *evidence)
{
    const struct topology *topology = graph->topology;
    *evidence = (struct route_evidence){0};
    if (!topology || !topology->map_count || !failure_graph_total(graph).failures)
        return false;
    struct poll poll = {topology, route_votes_collect(graph),
                        xcalloc(topology_link_count(topology), sizeof(struct tally)),
                        xcalloc(topology->cable_count, sizeof(struct tally)),
                        .by_switch = xcalloc(topology->switch_count, sizeof(struct tally))};
    count_votes(&poll);
    bool found = choose_place(&poll, evidence);
    if (found) {
        evidence->wanted = xcalloc(route_part_count(topology), sizeof(bool));
        evidence->is_struck =
            xcalloc(topology->switch_count * topology->switch_count, sizeof(bool));
        weigh(&poll, evidence);
    }
    free(poll.votes.list);
    free(poll.by_link);
    free(poll.by_cable);
    free(poll.by_switch);
    return found;
}

void route_evidence_clear(struct route_evidence *evidence)
{
    free(evidence->wanted);
    free(evidence->is_struck);
    *evidence = (struct route_evidence){0};
}
