#include "diagnosis/degraded_cables.h"

#include <string.h>
#include <sys/param.h>

#include "base/key_index.h"

enum {
    /* A few faster cables are no measure for the rest: it takes one in so many, and two. */
    USUAL_SHARE = 4,
    /* More cables whose ports can do less than others of their model are another product. */
    MOST_ODD_CABLES = 2,
    WIDTHS = 13
};

/* Cables are alike if this is: the same models at the same tiers. Without `supported`, it takes in
 * the cheaper products of one chip. */
struct cable_kind {
    uint32_t vendors[ENDS], models[ENDS];
    int tiers[ENDS];
    struct link_mode supported;
};

struct kind_census {
    int all, by_mode[WIDTHS][LANE_SPEEDS];
};

static struct link_mode mode_of(const struct subnet *subnet, int port)
{
    const struct subnet_port *own = &subnet->ports[port];
    return link_mode_rate(own->mode) ? own->mode : subnet->ports[own->peer].mode;
}

static struct cable_kind kind_of(const struct subnet_report *report, int port)
{
    const struct subnet *subnet = report->map->subnet;
    const int ends[ENDS] = {port, subnet->ports[port].peer};
    struct cable_kind kind = {.supported = link_modes_common(subnet->ports[ends[0]].supported,
                                                             subnet->ports[ends[1]].supported)};
    for (int end = 0; end < ENDS; end++) {
        int number = subnet_map_switch(report->map, ends[end]);
        kind.vendors[end] = subnet_node_of(subnet, ends[end])->vendor;
        kind.models[end] = subnet_node_of(subnet, ends[end])->model;
        kind.tiers[end] = number == NO_SWITCH ? 0 : report->topology->switches[number].tier;
    }
    return kind;
}

static bool is_judged(const struct subnet_report *report, int port)
{
    const struct subnet *subnet = report->map->subnet;
    const struct subnet_node *node = subnet_node_of(subnet, port);
    return subnet_map_starts_cable(report->topology, report->map, port) &&
           link_mode_rate(mode_of(subnet, port)) &&
           (node->type != NODE_ADAPTER || subnet_node_is_host(node));
}

/* FDR10 carries more than QDR, at the same rate of signals. */
static bool is_below(struct link_mode mode, struct link_mode other)
{
    int64_t gain = link_mode_rate(other) - link_mode_rate(mode);
    return gain > 0 || (gain == 0 && mode.width == other.width && mode.speed < other.speed);
}

/* The best that enough of a kind's cables have. Of just two, that is the better. */
static struct link_mode find_usual(const struct kind_census *census)
{
    struct link_mode usual = {0};
    int enough = census->all <= 2 ? 1 : MAX(howmany(census->all, USUAL_SHARE), 2);
    for (struct link_mode mode = {0}; mode.width < WIDTHS; mode.width++)
        for (mode.speed = LANE_SDR; mode.speed < LANE_SPEEDS; mode.speed++)
            if (census->by_mode[mode.width][mode.speed] >= enough && is_below(usual, mode))
                usual = mode;
    return usual;
}

static bool is_below_like(struct link_mode mode, const struct kind_census *census,
                          struct error *finding)
{
    struct link_mode usual = find_usual(census);
    if (is_below(mode, usual))
        error_append(finding, ", and %d of the %d cables like it at %s",
                     census->by_mode[usual.width][usual.speed], census->all - 1,
                     link_mode_show(usual).text);
    return is_below(mode, usual);
}

/* `like` has the cables that can do the same, and `models` those whose ports are only of its
 * models. */
static void judge(const struct subnet_report *report, int port, const struct kind_census *like,
                  const struct kind_census *models)
{
    const struct subnet_port *ports = report->map->subnet->ports;
    struct link_mode mode = mode_of(report->map->subnet, port),
                     allowed =
                         link_modes_common(ports[port].enabled, ports[ports[port].peer].enabled);
    struct error finding;
    bool is_problem = true;
    error_set(&finding, CAUSE_LINK_DEGRADED, "it runs at %s", link_mode_show(mode).text);
    error_advise(&finding,
                 "Clean and reseat both ends, and check that the cable is made for that speed.");
    if (is_below(mode, allowed)) {
        error_append(&finding, ", though both of its ports can do %s",
                     link_mode_show(allowed).text);
    } else if (is_below_like(mode, like, &finding)) {
        if (link_mode_rate(allowed))
            error_advise(&finding,
                         "One of its ports is set to no more. ibportstate shows and changes that.");
    } else if (is_below_like(mode, models, &finding)) {
        error_advise(&finding,
                     "One of its ports says that it can do no more. Check that adapter's part "
                     "number and its firmware, and the cable's.");
        is_problem = like->all <= MOST_ODD_CABLES;
    } else {
        return;
    }
    subnet_report_cable(report, port, is_problem ? "degraded" : NULL, &finding);
}

struct censuses {
    int *numbers; /* by port: its place in `list` */
    struct kind_census *list;
};

static struct censuses take_censuses(const struct subnet_report *report, bool by_ability)
{
    const struct subnet *subnet = report->map->subnet;
    struct key_index kinds = {.key_size = sizeof(struct cable_kind)};
    struct censuses censuses = {.numbers = xcalloc(subnet->port_count, sizeof(int))};
    for (int port = 0; port < (int)subnet->port_count; port++) {
        if (!is_judged(report, port))
            continue;
        struct cable_kind kind = kind_of(report, port);
        kind.supported = by_ability ? kind.supported : (struct link_mode){0};
        censuses.numbers[port] = key_index_add(&kinds, &kind);
    }
    censuses.list = xcalloc(kinds.count, sizeof(*censuses.list));
    for (int port = 0; port < (int)subnet->port_count; port++) {
        if (!is_judged(report, port))
            continue;
        struct link_mode mode = mode_of(subnet, port);
        censuses.list[censuses.numbers[port]].all++;
        censuses.list[censuses.numbers[port]].by_mode[mode.width][mode.speed]++;
    }
    key_index_clear(&kinds);
    return censuses;
}

void degraded_cables_find(const struct subnet_report *report)
{
    struct censuses like = take_censuses(report, true), models = take_censuses(report, false);
    for (int port = 0; port < (int)report->map->subnet->port_count; port++)
        if (is_judged(report, port))
            judge(report, port, &like.list[like.numbers[port]], &models.list[models.numbers[port]]);
    free(like.numbers);
    free(like.list);
    free(models.numbers);
    free(models.list);
}
