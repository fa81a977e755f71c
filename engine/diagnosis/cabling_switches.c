#include "diagnosis/cabling_switches.h"

#include "diagnosis/port_names.h"

/* What is known of a cable that was found, in the plan's terms. */
struct sighting {
    int cable;
    int devices[ENDS], ends[ENDS]; /* or NOT_PLANNED */
    bool is_unplanned[ENDS];       /* it has a port's name, which the plan lacks */
    struct seen_end found[ENDS];
};

/* Only the address of the port by which traces came in tells that port. */
static bool address_tells_port(const struct topology *topology, int link)
{
    const struct cable *cable = topology_cable_of(topology, link);
    const struct fabric_switch *own = &topology->switches[topology_link_from(topology, link)];
    if (cable->may_be_several || !cable->crossed[link_opposite(link) % ENDS])
        return false;
    for (int i = 0; i < own->link_count; i++)
        if (own->links[i] != link &&
            address_equal(&topology_link_end(topology, own->links[i])->address,
                          &topology_link_end(topology, link)->address))
            return false;
    return true;
}

static struct sighting sight(const struct cabling_match *match, int number)
{
    const struct cable *cable = &match->topology->cables[number];
    struct sighting seen = {number, .ends = {NOT_PLANNED, NOT_PLANNED}};
    for (int side = 0; side < ENDS; side++) {
        struct link_end *end = &seen.found[side].end;
        int device = seen.devices[side] = match->switch_devices[cable->switches[side]];
        seen.found[side] = (struct seen_end){cable->ends[side], cable->switches[side]};
        if (device == NOT_PLANNED)
            continue;
        struct address_owner owner = cable_plan_find_address(match->plan, &end->address);
        if (owner.device == device && address_tells_port(match->topology, ENDS * number + side))
            seen.ends[side] = owner.end;
        else if (*end->port && address_is_empty(&end->address) && !cable->ports_from_plan)
            seen.ends[side] =
                cabling_match_port(match, device, end->port, &seen.is_unplanned[side]);
        if (seen.ends[side] == NOT_PLANNED && !seen.is_unplanned[side])
            *end->port = '\0';
        snprintf(end->name, sizeof(end->name), "%s", match->plan->devices[device].name);
    }
    return seen;
}

static void take(struct cabling_match *match, const struct sighting *seen, int end,
                 enum cable_state state)
{
    match->cable_rows[seen->cable] = end / ENDS;
    cabling_match_settle(match, end, state);
}

/* A switch with a name that the plan lacks is not the planned one, if that was found as well. */
static bool is_other_switch(const struct cabling_match *match, const struct seen_end *found,
                            int planned)
{
    int number = match->cabling->switch_of[planned];
    return *found->end.name &&
           cable_plan_find_device(match->plan, found->end.name) == NOT_PLANNED &&
           number != NO_SWITCH && number != found->number &&
           !match->topology->switches[number].named_by_ports;
}

/* Each direction shows only one address, so traces cannot tell which ends of parallel cables belong
 * together. */
static bool may_be_parallel(const struct cabling_match *match, const struct sighting *seen)
{
    for (int side = 0; side < ENDS; side++)
        if (seen->ends[side] == NOT_PLANNED || address_is_empty(&seen->found[side].end.address) ||
            cable_plan_far_end(match->plan, seen->ends[side])->device != seen->devices[!side])
            return false;
    return true;
}

/* For a cable with a known port at one end, at least. */
static void check_by_port(struct cabling_match *match, const struct sighting *seen)
{
    int side = seen->ends[0] == NOT_PLANNED, end = seen->ends[side];
    int far_device = seen->devices[!side], far_end = seen->ends[!side];
    int planned = cable_plan_far_end(match->plan, end)->device;
    if (far_end == (end ^ 1))
        take(match, seen, end, CABLE_AS_PLANNED);
    else if (may_be_parallel(match, seen) ||
             (far_device == planned && far_end == NOT_PLANNED && !seen->is_unplanned[!side]))
        take(match, seen, end, CABLE_DEVICES_MATCH);
    else if (cabling_match_may_lead_to(match, end, far_device) ||
             (far_end != NOT_PLANNED &&
              cabling_match_may_lead_to(match, far_end, seen->devices[side])) ||
             (far_device == NOT_PLANNED && !is_other_switch(match, &seen->found[!side], planned)))
        take(match, seen, end, CABLE_NOT_CHECKED);
    else
        cabling_match_report(match, seen->found, seen->ends);
}

/* Whether the plan has taken up a switch's cables to other switches at all. */
static bool has_planned_switch_cables(const struct cabling_match *match, int device)
{
    const struct planned_device *own = &match->plan->devices[device];
    for (size_t i = 0; i < own->end_count; i++)
        if (match->cabling->switch_of[cable_plan_far_end(match->plan, own->ends[i])->device] !=
                NO_SWITCH &&
            cabling_match_is_data_cable(match, own->ends[i]))
            return true;
    return false;
}

static bool may_be_joined(const struct cabling_match *match, int device, int other)
{
    const struct planned_device *own = &match->plan->devices[device];
    for (size_t i = 0; i < own->end_count; i++)
        if (!port_name_is_management(cable_plan_end(match->plan, own->ends[i])->port) &&
            cabling_match_may_lead_to(match, own->ends[i], other))
            return true;
    return false;
}

/* The cable from that switch that was found as the plan's `row`, or NO_LINK. */
static int link_of_row(const struct cabling_match *match, int number, int row)
{
    const struct fabric_switch *own = &match->topology->switches[number];
    for (int i = 0; i < own->link_count; i++)
        if (match->cable_rows[link_cable(own->links[i])] == row)
            return own->links[i];
    return NO_LINK;
}

/* Whether it is surely another cable than the planned one that `link` is of. It may else be that
 * cable's other direction, or its subnet of another family. */
static bool is_beside(const struct cabling_match *match, const struct sighting *seen, int side,
                      int link)
{
    const struct topology *topology = match->topology;
    const struct link_end *own = &seen->found[!side].end,
                          *other = topology_link_end(topology, link_opposite(link));
    return match->cabling->states[match->cable_rows[link_cable(link)]] == CABLE_AS_PLANNED &&
           !topology->cables[seen->cable].may_be_several &&
           !topology->cables[seen->cable].unpaired &&
           !topology_cable_of(topology, link)->may_be_several &&
           (seen->is_unplanned[side] ||
            (!address_is_empty(&own->address) && !address_is_empty(&other->address) &&
             address_family(&own->address) == address_family(&other->address)));
}

/* For a cable between two of the plan's switches, with no port that the plan has. */
static void check_by_devices(struct cabling_match *match, const struct sighting *seen)
{
    const struct planned_device *own = &match->plan->devices[seen->devices[0]];
    size_t planned = 0, beside = 0;
    for (size_t i = 0; i < own->end_count; i++) {
        int end = own->ends[i];
        if (cable_plan_far_end(match->plan, end)->device != seen->devices[1])
            continue;
        int link = link_of_row(match, seen->found[0].number, end / ENDS);
        planned++;
        if (link != NO_LINK) {
            beside += is_beside(match, seen, 0, link);
        } else if (seen->is_unplanned[0] || seen->is_unplanned[1]) {
            cabling_match_report(match, seen->found, (int[]){end, NOT_PLANNED});
            return;
        } else if (match->cabling->states[end / ENDS] != CABLE_MISCABLED) {
            take(match, seen, end, CABLE_DEVICES_MATCH);
            return;
        }
    }
    if (planned ? beside == planned
                : (has_planned_switch_cables(match, seen->devices[0]) ||
                   has_planned_switch_cables(match, seen->devices[1])) &&
                      !may_be_joined(match, seen->devices[0], seen->devices[1]) &&
                      !may_be_joined(match, seen->devices[1], seen->devices[0]))
        cabling_match_report(match, seen->found, seen->ends);
}

static bool is_named_like_a_host(const struct cabling_match *match, int device)
{
    for (size_t i = 0; i < match->topology->endpoint_count; i += match->topology->rail_count)
        if (match->host_devices[i] != NOT_PLANNED &&
            names_differ_in_numbers(match->plan->devices[match->host_devices[i]].name,
                                    match->plan->devices[device].name))
            return true;
    return match->roles[device].is_host;
}

/* For a cable up to a switch that the plan does not seem to have. It is extra if other uplinks are
 * in the plan, and no planned cable is left that it could be. */
static void check_by_lower_end(struct cabling_match *match, const struct sighting *seen, int side)
{
    const struct topology *topology = match->topology;
    const struct fabric_switch *lower = &topology->switches[seen->found[side].number];
    const struct planned_device *own = &match->plan->devices[seen->devices[side]];
    const struct fabric_switch *upper = &topology->switches[seen->found[!side].number];
    bool has_planned_uplink = false;
    if (cable_plan_find_address(match->plan, &upper->address).device != NOT_PLANNED)
        return;
    for (size_t i = 0; i < own->end_count; i++) {
        int end = own->ends[i], link = link_of_row(match, seen->found[side].number, end / ENDS);
        const struct planned_end *far = cable_plan_far_end(match->plan, end);
        bool is_uplink = link != NO_LINK &&
                         topology->switches[topology_link_to(topology, link)].tier > lower->tier;
        if (is_uplink && !is_beside(match, seen, side, link))
            return;
        if (link == NO_LINK && !port_name_is_management(cable_plan_end(match->plan, end)->port) &&
            (match->cabling->switch_of[far->device] != NO_SWITCH ||
             !is_named_like_a_host(match, far->device)))
            return;
        has_planned_uplink |= is_uplink;
    }
    if (has_planned_uplink && upper->tier > lower->tier)
        cabling_match_report(match, seen->found, seen->ends);
}

/* The cables with a known port take their rows first. */
void cabling_switches_check(struct cabling_match *match)
{
    for (int pass = 0; pass < 3; pass++)
        for (int number = 0; number < (int)match->topology->cable_count; number++) {
            const struct cable *cable = &match->topology->cables[number];
            if (cable->retired || cable->map)
                continue;
            struct sighting seen = sight(match, number);
            bool has_port = seen.ends[0] != NOT_PLANNED || seen.ends[1] != NOT_PLANNED;
            int known = (seen.devices[0] != NOT_PLANNED) + (seen.devices[1] != NOT_PLANNED);
            /* One that only swallows traces is known from the routes, and may not be there. */
            if (!cable->crossed[0] && !cable->crossed[1] && !has_port)
                continue;
            if (pass == 0 && has_port)
                check_by_port(match, &seen);
            else if (pass == 1 && !has_port && known == 2)
                check_by_devices(match, &seen);
            else if (pass == 2 && !has_port && known == 1)
                check_by_lower_end(match, &seen, seen.devices[0] == NOT_PLANNED);
        }
}
