#include "diagnosis/cabling_missing.h"

#include "base/key_index.h"
#include "diagnosis/port_names.h"

enum {
    SEVERAL_PAIRS = 8 /* counted in each direction */
};

/* A switch whose uplinks were all seen, and what lies beyond them. */
struct lower_switch {
    int number, device;
    int *above; /* the switch at the far end of each uplink */
    size_t uplinks;
    bool *is_beyond; /* by the plan's device: it is another neighbour of one of those */
    size_t named;    /* how many of `above` are known in the plan */
};

/* A cable that was not crossed, and whose far switch was not seen at all. */
struct unused {
    int *ends;
    size_t count;
};

static int far_device(const struct cabling_match *match, int link)
{
    return match->switch_devices[topology_link_to(match->topology, link)];
}

/* With one uplink, nothing shows whether a switch hashes only the addresses. If it does, only other
 * pairs would have taken another. */
static bool has_several_pairs(const struct topology *topology, int number)
{
    struct key_index pairs = {.key_size = 2 * sizeof(size_t)};
    for (size_t i = 0; i < topology_flow_count(topology) && pairs.count < SEVERAL_PAIRS; i++) {
        struct flow_key flow = topology_flow(topology, i);
        struct fabric_path path = topology_path(topology, flow);
        for (int place = 0; place <= path.link_count; place++)
            if (path.switches[place] == number)
                key_index_add(&pairs, (size_t[]){flow.from, flow.to});
    }
    bool has_several = pairs.count == SEVERAL_PAIRS;
    key_index_clear(&pairs);
    return has_several;
}

/* False if a good part of its traces left by no known cable, as to a spine that does not answer. */
static bool look_up(const struct cabling_match *match, struct lower_switch *lower)
{
    const struct topology *topology = match->topology;
    const struct fabric_switch *own = &topology->switches[lower->number];
    int64_t placed = 0;
    for (int i = 0; i < own->link_count; i++) {
        int link = own->links[i], number = topology_link_to(topology, link);
        const struct fabric_switch *above = &topology->switches[number];
        const struct cable *cable = topology_cable_of(topology, link);
        if (above->tier <= own->tier)
            continue;
        placed += cable->crossed[link % ENDS] + cable->swallowed[link % ENDS];
        *APPEND(lower->above, lower->uplinks) = number;
        lower->named += match->switch_devices[number] != NOT_PLANNED;
        for (int k = 0; k < above->link_count; k++)
            if (far_device(match, above->links[k]) != NOT_PLANNED)
                lower->is_beyond[far_device(match, above->links[k])] = true;
    }
    lower->is_beyond[lower->device] = false;
    if (lower->uplinks == 1 && !has_several_pairs(topology, lower->number))
        return false;
    return lower->uplinks && !own->sprays && !own->hides_switches &&
           4 * ((int64_t)lower->uplinks + 1) * (own->traced_up - placed) < own->traced_up;
}

static size_t count_cables_to(const struct cabling_match *match, const struct lower_switch *lower,
                              int device)
{
    size_t count = 0;
    for (size_t i = 0; i < lower->uplinks; i++)
        count += match->switch_devices[lower->above[i]] == device;
    return count;
}

/* A trace cannot tell apart the cables of a LAG, nor those to a switch with one address. */
static bool would_be_told_apart(const struct cabling_match *match, const struct lower_switch *lower,
                                int end)
{
    const struct topology *topology = match->topology;
    const struct fabric_switch *own = &topology->switches[lower->number];
    const struct planned_end *far = cable_plan_far_end(match->plan, end);
    for (int i = 0; i < own->link_count; i++) {
        int row = match->cable_rows[link_cable(own->links[i])];
        if (far_device(match, own->links[i]) == far->device &&
            (row == NOT_PLANNED || match->cabling->states[row] != CABLE_AS_PLANNED))
            return false;
    }
    return cable_plan_find_address(match->plan, &far->address).end == (end ^ 1);
}

/* Whether that switch is seen to be a way to where the others above lead. */
static bool leads_beyond(const struct cabling_match *match, const struct lower_switch *lower,
                         int number)
{
    const struct fabric_switch *own = &match->topology->switches[number];
    for (int i = 0; i < own->link_count; i++)
        if (far_device(match, own->links[i]) != NOT_PLANNED &&
            lower->is_beyond[far_device(match, own->links[i])])
            return own->tier > match->topology->switches[lower->number].tier;
    return false;
}

/* Whether the plan makes it such a way. Servers and other networks' switches are cabled to several
 * leaves too, so it must be named like a switch that is seen above. */
static bool should_lead_beyond(const struct cabling_match *match, const struct lower_switch *lower,
                               int device)
{
    const struct planned_device *own = &match->plan->devices[device];
    bool is_alike = false;
    for (size_t i = 0; i < lower->uplinks; i++)
        is_alike |= names_differ_in_numbers(
            own->name, match->plan->devices[match->switch_devices[lower->above[i]]].name);
    for (size_t i = 0; is_alike && i < own->end_count; i++)
        if (lower->is_beyond[cable_plan_far_end(match->plan, own->ends[i])->device] &&
            cabling_match_is_data_cable(match, own->ends[i]))
            return true;
    return false;
}

static void report_missing(struct cabling_match *match, const struct lower_switch *lower, int end)
{
    const struct cable_plan *plan = match->plan;
    char *message = xasprintf(
        "the plan has %s cabled to %s (row %d), but none of the %lld traces that left %s upwards "
        "took that cable",
        planned_end_label(plan, end).text, planned_end_label(plan, end ^ 1).text,
        plan->cables[end / ENDS].row, (long long)match->topology->switches[lower->number].traced_up,
        plan->devices[lower->device].name);
    struct cabling_finding *finding = cabling_match_add_finding(match, CABLE_MISSING, message);
    finding->lacks_uplinks = true;
    cabling_match_add_planned(match, finding, end);
}

static void check_by_names(struct cabling_match *match, const struct lower_switch *lower,
                           struct unused *unused)
{
    const struct planned_device *own = &match->plan->devices[lower->device];
    for (size_t i = 0; i < own->end_count; i++) {
        int end = own->ends[i], device = cable_plan_far_end(match->plan, end)->device;
        int number = match->cabling->switch_of[device];
        if (match->cabling->states[end / ENDS] != CABLE_NOT_CHECKED ||
            !cabling_match_is_data_cable(match, end) || match->roles[device].is_host)
            continue;
        if (count_cables_to(match, lower, device) ? would_be_told_apart(match, lower, end)
            : number != NO_SWITCH                 ? leads_beyond(match, lower, number)
                                                  : false)
            report_missing(match, lower, end);
        else if (number == NO_SWITCH && !match->roles[device].is_answered &&
                 should_lead_beyond(match, lower, device))
            *APPEND(unused[device].ends, unused[device].count) = end;
    }
}

/* A switch that keeps just one of its cables carries nothing, so that one is not seen either. */
static void report_unused(struct cabling_match *match, int device, const struct unused *unused)
{
    const struct cable_plan *plan = match->plan;
    struct error list = {0};
    for (size_t i = 0; i < unused->count && i < 4; i++)
        error_append(&list, "%s%s to %s (row %d)", i ? ", " : "",
                     planned_end_label(plan, unused->ends[i]).text,
                     planned_end_label(plan, unused->ends[i] ^ 1).text,
                     plan->cables[unused->ends[i] / ENDS].row);
    char *message = xasprintf(
        "no trace passed %s, so it is down, or at most one switch below it is cabled to it; the "
        "plan has %s%s",
        plan->devices[device].name, list.message, unused->count > 4 ? ", ..." : "");
    struct cabling_finding *finding = cabling_match_add_finding(match, CABLE_MISSING, message);
    finding->lacks_uplinks = true;
    for (size_t i = 0; i < unused->count; i++)
        cabling_match_add_planned(match, finding, unused->ends[i]);
}

/* The planned cables that can be a leaf's uplinks: to devices that have one to a leaf beyond. */
static size_t count_planned_uplinks(const struct cabling_match *match,
                                    const struct lower_switch *lower)
{
    const struct planned_device *own = &match->plan->devices[lower->device];
    size_t count = 0;
    for (size_t i = 0; i < own->end_count; i++) {
        int device = cable_plan_far_end(match->plan, own->ends[i])->device;
        const struct planned_device *far = &match->plan->devices[device];
        bool leads_on = false;
        for (size_t k = 0; !leads_on && k < far->end_count; k++)
            leads_on = lower->is_beyond[cable_plan_far_end(match->plan, far->ends[k])->device];
        count += leads_on && !match->roles[device].is_host &&
                 cabling_match_is_data_cable(match, own->ends[i]);
    }
    return count;
}

static void check_switch(struct cabling_match *match, int number, struct unused *unused)
{
    struct lower_switch lower = {number, match->switch_devices[number],
                                 .is_beyond = xcalloc(match->plan->device_count, sizeof(bool))};
    if (look_up(match, &lower)) {
        if (lower.named == lower.uplinks)
            check_by_names(match, &lower, unused);
        /* If the plan has more uplinks, and cannot tell which is missing, its like must tell. */
        size_t planned = count_planned_uplinks(match, &lower);
        match->cabling->uplinks_are_planned[number] =
            planned && (lower.named == lower.uplinks || planned == lower.uplinks);
    }
    free(lower.above);
    free(lower.is_beyond);
}

void cabling_missing_check(struct cabling_match *match, const bool *is_sure_of)
{
    struct unused *unused = xcalloc(match->plan->device_count + 1, sizeof(*unused));
    for (int number = 0; number < (int)match->topology->switch_count; number++)
        if (is_sure_of[number] && !match->topology->switches[number].map &&
            match->switch_devices[number] != NOT_PLANNED)
            check_switch(match, number, unused);
    for (int device = 0; device < (int)match->plan->device_count; device++) {
        if (unused[device].count)
            report_unused(match, device, &unused[device]);
        free(unused[device].ends);
    }
    free(unused);
}
