#include "reporters/topology.h"

#include <string.h>
#include <sys/param.h>

#include "base/name_ranges.h"
#include "model/link_end.h"
#include "model/port_ranges.h"
#include "model/trace.h"
#include "reporters/doctor_findings.h"
#include "reporters/fabric_text.h"

/* Past so many, cables are not listed, and the switches of a tier that are alike share a line. */
enum {
    FEW_CABLES = 32,
    FEW_LEAVES = 64,
    FEW_SWITCHES = 8,
    LONGEST_NAMES = 48
};

struct shown_switch {
    const char *label;
    int tier, uplinks, others; /* `others` counts its remaining cables to switches */
    int host_cables;
    struct port_name *ports; /* of those, the ones whose hosts are known */
    size_t port_count;
    const char **above; /* the labels of the switches that its uplinks lead to, if they are names */
    size_t above_count;
    bool is_named;
};

struct view {
    struct terminal *terminal;
    struct shown_switch *switches; /* by id; without a label where there is none */
    size_t count, cables, host_cables;
    int width;
    bool all;
};

static struct shown_switch *switch_at(const struct view *view, const cJSON *end)
{
    int64_t id = json_int(end, "switch", -1);
    return id >= 0 && (size_t)id < view->count && view->switches[id].label ? &view->switches[id]
                                                                           : NULL;
}

static void read_switches(struct view *view, const cJSON *list)
{
    const cJSON *json;
    cJSON_ArrayForEach (json, list) {
        size_t id = (size_t)json_int(json, "id", 0);
        while (view->count <= id)
            APPEND(view->switches, view->count)->label = NULL;
        const char *name = json_text(json, "name"),
                   *address = json_text(json, *json_text(json, "address") ? "address" : "guid");
        view->switches[id] =
            (struct shown_switch){*name      ? name
                                  : *address ? address
                                             : "(silent)",
                                  (int)json_int(json, "tier", 0), .is_named = *name};
        view->width = MAX(view->width, (int)strlen(view->switches[id].label));
    }
}

static void read_links(struct view *view, const cJSON *list)
{
    const cJSON *json;
    cJSON_ArrayForEach (json, list) {
        const cJSON *from = json_get(json, "from");
        struct shown_switch *lower = switch_at(view, from),
                            *upper = switch_at(view, json_get(json, "to"));
        ++*(lower ? &view->cables : &view->host_cables);
        if (!upper)
            continue;
        if (!lower) {
            upper->host_cables++;
            if (json_get(from, "host"))
                *APPEND(upper->ports, upper->port_count) =
                    (struct port_name){json_text(from, "host"), json_text(from, "device"),
                                       json_int(from, "device_port", 0)};
            continue;
        }
        upper->others++;
        ++*(upper->tier > lower->tier ? &lower->uplinks : &lower->others);
        if (upper->tier > lower->tier && upper->is_named)
            *APPEND(lower->above, lower->above_count) = upper->label;
    }
}

static int compare_counts(const struct shown_switch *a, const struct shown_switch *b)
{
    int order = b->uplinks - a->uplinks;
    order = order ? order : b->others - a->others;
    return order ? order : b->host_cables - a->host_cables;
}

static int compare_labels(const void *left, const void *right)
{
    const struct shown_switch *a = left, *b = right;
    return strverscmp(a->label, b->label);
}

static int compare_kinds(const void *left, const void *right)
{
    int order = compare_counts(left, right);
    return order ? order : compare_labels(left, right);
}

static void queue_counts(const struct view *view, const struct shown_switch *own)
{
    if (own->host_cables)
        terminal_queue_text(view->terminal, "  %d host cable%s", own->host_cables,
                            PLURAL(own->host_cables));
    if (own->others)
        terminal_queue_text(view->terminal, "  %d cable%s %s", own->others, PLURAL(own->others),
                            own->tier > 1 ? "down" : "to leaves");
    if (own->uplinks)
        terminal_queue_text(view->terminal, "  %d uplink%s", own->uplinks, PLURAL(own->uplinks));
}

static void show_switch(const struct view *view, const struct shown_switch *own)
{
    terminal_queue_text(view->terminal, "  %-*s", view->width, own->label);
    queue_counts(view, own);
    if (own->uplinks && own->above_count == (size_t)own->uplinks) {
        char *names = name_ranges(own->above, own->above_count, LONGEST_NAMES);
        terminal_queue_text(view->terminal, " to %s", names);
        free(names);
    }
    terminal_queue_line(view->terminal, "%s%s", own->port_count ? "  " : "",
                        own->port_count ? port_ranges(own->ports, own->port_count).text : "");
}

static void show_alike(const struct view *view, const struct shown_switch *alike, size_t count)
{
    const char **labels = xcalloc(count, sizeof(*labels));
    for (size_t i = 0; i < count; i++)
        labels[i] = alike[i].label;
    char *names = name_ranges(labels, count, LONGEST_NAMES);
    terminal_queue_text(view->terminal, "  %zu with", count);
    queue_counts(view, alike);
    terminal_queue_line(view->terminal, ": %s", names);
    free(names);
    free((void *)labels);
}

static void show_tier(const struct view *view, int tier)
{
    struct shown_switch *list = xcalloc(view->count, sizeof(*list));
    size_t count = 0;
    for (size_t id = 0; id < view->count; id++)
        if (view->switches[id].label && view->switches[id].tier == tier)
            list[count++] = view->switches[id];
    bool folds = !view->all && count > (tier == 1 ? FEW_LEAVES : FEW_SWITCHES);
    qsort(list, count, sizeof(*list), folds ? compare_kinds : compare_labels);
    if (count && tier > 2)
        terminal_queue_line(view->terminal, "Tier %d: %zu", tier, count);
    else if (count)
        terminal_queue_line(view->terminal, "%s: %zu", tier == 1 ? "Leaves" : "Spines", count);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; folds && end < count && !compare_counts(&list[first], &list[end]);)
            end++;
        if (end - first == 1)
            show_switch(view, &list[first]);
        else
            show_alike(view, &list[first], end - first);
    }
    free(list);
}

static int compare_lines(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static struct phrase end_label(const struct view *view, const cJSON *json)
{
    struct link_end end = link_end_from_json(json);
    const struct shown_switch *own = switch_at(view, json);
    /* The address of one port does not tell a reader which of the listed switches has it. */
    if (own && !*end.name && !*end.guid && strcmp(own->label, json_text(json, "address")) != 0)
        snprintf(end.name, sizeof(end.name), "%s", own->label);
    return link_end_label(&end);
}

static struct phrase mode_label(const cJSON *link)
{
    struct phrase label = {""};
    if (json_get(link, "speed"))
        snprintf(label.text, sizeof(label.text), "  %dx%s", (int)json_int(link, "width", 0),
                 json_text(link, "speed"));
    return label;
}

static void show_cables(const struct view *view, const cJSON *links, bool of_hosts)
{
    size_t count = of_hosts ? view->host_cables : view->cables, filled = 0;
    if (!count)
        return;
    bool lists = view->all || count <= FEW_CABLES;
    terminal_queue_line(view->terminal, "%s: %zu%s",
                        of_hosts ? "Hosts' cables" : "Cables between switches", count,
                        lists ? "" : ", which --all lists");
    char **lines = xcalloc(count, sizeof(*lines));
    const cJSON *json;
    cJSON_ArrayForEach (json, links)
        if (lists && of_hosts == !switch_at(view, json_get(json, "from")))
            lines[filled++] =
                xasprintf("%s <-> %s%s%s", end_label(view, json_get(json, "from")).text,
                          end_label(view, json_get(json, "to")).text, mode_label(json).text,
                          json_flag(json, "may_be_several") ? ", one or more" : "");
    qsort((void *)lines, filled, sizeof(*lines), compare_lines);
    for (size_t i = 0; i < filled; i++) {
        terminal_queue_line(view->terminal, "  %s", lines[i]);
        free(lines[i]);
    }
    free((void *)lines);
}

void topology_show(struct terminal *terminal, const cJSON *report, bool all)
{
    const cJSON *links = json_array(report, "links"), *findings = json_array(report, "findings");
    struct view view = {terminal, .all = all};
    read_switches(&view, json_array(report, "switches"));
    read_links(&view, links);
    for (int tier = 1; tier <= (MOST_HOPS + 1) / 2; tier++)
        show_tier(&view, tier);
    show_cables(&view, links, false);
    show_cables(&view, links, true);
    struct stored_topology stored = {0};
    stored_topology_read(&stored, report);
    if (stored.cabling.cables)
        terminal_print_line(terminal, "%s", fabric_plan_counts(&stored.cabling).text);
    stored_topology_clear(&stored);
    if (view.count)
        terminal_print_line(terminal, "%s", "");
    size_t notes = doctor_findings_show(terminal, findings, "note", !all),
           problems = doctor_findings_show(terminal, findings, "problem", !all);
    if (notes || problems)
        terminal_print_line(terminal, "%s", "");
    if (problems)
        terminal_print_line(terminal, "%zu problem%s found.", problems, PLURAL(problems));
    else
        terminal_print_line(terminal,
                            "Nothing wrong was seen. Only 'test: paths' shows whether RDMA "
                            "crosses every cable.");
    for (size_t id = 0; id < view.count; id++) {
        free(view.switches[id].ports);
        free((void *)view.switches[id].above);
    }
    free(view.switches);
}
