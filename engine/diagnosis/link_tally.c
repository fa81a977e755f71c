#include "diagnosis/link_tally.h"

#include "diagnosis/topology_subnets.h"

enum path_state link_tally_add(struct link_tally *tally, const struct topology *topology,
                               struct flow_key flow)
{
    struct fabric_path path = topology_path(topology, flow);
    while (tally->count < topology_link_count(topology))
        *APPEND(tally->crossed, tally->count) = false;
    for (int i = 0; path.state >= PATH_PARTIAL && i < path.link_count; i++)
        if (path.links[i] != NO_LINK)
            tally->crossed[path.links[i]] = true;
    return path.state;
}

void link_tally_clear(struct link_tally *tally)
{
    free(tally->crossed);
    *tally = (struct link_tally){0};
}

static enum cable_coverage judge(const struct cable *cable, const bool crossed[ENDS],
                                 bool hides_paths)
{
    if (cable->retired)
        return CABLE_RETIRED;
    if (cable->map && !cable->map->is_own[cable->ports[0]])
        return CABLE_RETIRED;
    if (cable->map && cable->map->routes != ROUTES_HOLD)
        return CABLE_UNROUTED;
    for (int way = 0; way < ENDS; way++)
        if (!crossed[way] && (cable->crossed[way] || cable->swallowed[way]))
            return CABLE_UNTESTED;
    if (cable->map)
        return crossed[0] && crossed[1] ? CABLE_TESTED : CABLE_UNROUTED;
    /* Without both addresses its other direction may be known too, as a cable of its own. */
    bool is_unmatched =
        address_is_empty(&cable->ends[0].address) || address_is_empty(&cable->ends[1].address);
    return (crossed[0] && crossed[1]) ||
                   ((crossed[0] || crossed[1]) && is_unmatched && !hides_paths)
               ? CABLE_TESTED
               : CABLE_SEEN_ONE_WAY;
}

enum cable_coverage *link_tally_judge(const struct link_tally *tally,
                                      const struct topology *topology, bool hides_paths)
{
    bool *crossed = xcalloc(topology_link_count(topology), sizeof(bool));
    for (size_t kept = 0; kept < tally->count; kept++) {
        int link = tally->crossed[kept] ? topology_current_link(topology, (int)kept) : NO_LINK;
        if (link != NO_LINK)
            crossed[link] = true;
    }
    enum cable_coverage *cables = xcalloc(topology->cable_count, sizeof(*cables));
    for (size_t i = 0; i < topology->cable_count; i++)
        cables[i] = judge(&topology->cables[i], crossed + ENDS * i, hides_paths);
    free(crossed);
    return cables;
}
