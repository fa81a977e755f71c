#include "diagnosis/only_uplinks.h"

/* NO_SWITCH unless they have one. */
static int common_leaf(const struct topology *topology, const struct endpoint_set *set)
{
    int leaf = topology_leaf(topology, set->indexes[0]);
    for (size_t i = 1; i < set->count; i++)
        leaf = topology_leaf(topology, set->indexes[i]) == leaf ? leaf : NO_SWITCH;
    return leaf;
}

/* Against one other leaf, that one's uplink would do as well. A spine that is silent, or that may
 * be several, may hide further uplinks; and so may traces that end at the leaf. */
static int find_only_uplink(const struct topology *topology, const struct endpoint_set *own,
                            const struct endpoint_set *others)
{
    int leaf = common_leaf(topology, own);
    if (leaf == NO_SWITCH || common_leaf(topology, others) != NO_SWITCH)
        return NO_LINK;
    for (size_t i = 0; i < others->count; i++)
        if (topology_leaf(topology, others->indexes[i]) == leaf ||
            topology_leaf(topology, others->indexes[i]) == NO_SWITCH)
            return NO_LINK;
    const struct fabric_switch *node = &topology->switches[leaf];
    if (node->map || node->link_count != 1 || node->dead_ends || node->sprays ||
        node->hides_switches)
        return NO_LINK;
    const struct fabric_switch *spine =
        &topology->switches[topology_link_to(topology, node->links[0])];
    return spine->may_be_several || address_is_empty(&spine->address) ? NO_LINK : node->links[0];
}

/* A healthy leaf also fails with all others if each of those has a fault. */
static bool is_alone_with_its_cause(const struct suspects *suspects, const struct suspect *group)
{
    for (const struct suspect *each = suspects->list; each < suspects->list + suspects->count;
         each++)
        if (each != group &&
            (each->kind == PART_GROUP || each->kind == PART_LINK || each->kind == PART_SWITCH) &&
            each->cause == group->cause &&
            suspect_rail(suspects, each) == suspect_rail(suspects, group))
            return false;
    return true;
}

void only_uplinks_name(struct suspects *suspects, const struct topology *topology)
{
    for (size_t i = 0, count = suspects->count; i < count; i++) {
        for (int end = 0; end < ENDS && suspects->list[i].kind == PART_GROUP; end++) {
            const struct suspect group = suspects->list[i];
            int link = find_only_uplink(topology, &group.sets[end], &group.sets[!end]);
            if (link == NO_LINK || !is_alone_with_its_cause(suspects, &suspects->list[i]))
                continue;
            struct error why;
            error_set(&why, group.cause,
                      "It is the only uplink that was seen of its leaf, whose ports are one of two "
                      "sets. %s",
                      group.message);
            error_advise(&why, "Read the counters of its two ports. If several cables are bundled "
                               "in it, of each.");
            suspects_add(suspects,
                         &(struct suspect){
                             PART_LINK,
                             {{group.sets[end].indexes, 1}},
                             .causes = group.causes,
                             .failures = group.failures,
                             .part = suspects_find_part(suspects, PART_LINK, link_opposite(link))
                                         ? link_opposite(link)
                                         : link,
                             .both_directions = true},
                         &why);
            suspects->list[i].kind = PART_KINDS;
        }
    }
}
