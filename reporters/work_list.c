#include "reporters/work_list.h"

#include <string.h>

#include "reporters/fabric_text.h"
#include "reporters/suspect_text.h"

const char *work_column_name(enum work_column column)
{
    static const char *const names[WORK_COLUMNS] = {
        "Where", "Host or part", "Slot", "Interface", "Switch port", "What is wrong", "What to do"};
    return names[column];
}

/* The cells that say where a port or a host is. `switch_port` may be empty. */
static struct work_item *add_item(struct work_list *list, const struct run_summary *summary,
                                  const struct stored_port *port, const char *switch_port)
{
    struct work_item *item = APPEND(list->items, list->count);
    const struct port_total *host = *port->host ? port_totals_find(&summary->ports, port) : NULL,
                            *own = *port->device ? host : NULL;
    const char *slot = port_total_fact(own, PORT_SLOT),
               *address = port_total_fact(own, PORT_PCI_ADDRESS);
    item->cells[WORK_LABELS] = xstrdup(port_total_fact(host, PORT_LABELS));
    item->cells[WORK_SLOT] =
        *slot && *address ? xasprintf("%s (%s)", slot, address) : xasprintf("%s%s", slot, address);
    item->cells[WORK_INTERFACE] = xstrdup(port_total_fact(own, PORT_INTERFACE));
    item->cells[WORK_SWITCH_PORT] =
        xstrdup(*switch_port ? switch_port : port_total_fact(own, PORT_SWITCH));
    return item;
}

static void add_suspect(struct work_list *list, const struct run_summary *summary,
                        const struct stored_suspect *suspect)
{
    bool is_link = suspect->kind == STORED_SUSPECT_LINK;
    struct phrase switch_port = {""};
    if (is_link)
        switch_port = fabric_link_name(suspect->part, suspect->both_directions);
    else if (suspect->kind == STORED_SUSPECT_PORT && suspect->location_count)
        switch_port = port_switch_label(suspect->locations->json);
    struct work_item *item = add_item(list, summary, &suspect->port, switch_port.text);
    item->cells[WORK_PART] =
        xstrdup(is_link ? "a cable between switches" : suspect_name(suspect).text);
    item->cells[WORK_WRONG] = xasprintf("%s, %s", suspect_causes(suspect).text,
                                        suspect->confirmed ? "confirmed" : "unconfirmed");
    item->cells[WORK_TO_DO] =
        xasprintf("%s%s", suspect->confirmed ? "" : "Look, but replace nothing yet. ",
                  suspect->explanation.advice);
}

/* A cable that counted errors is a suspect too. */
static void add_problem(struct work_list *list, const struct run_summary *summary,
                        const struct stored_finding *finding)
{
    const cJSON *from = json_get(finding->link, "from");
    struct stored_port port = {finding->host, finding->device, "", finding->device_port};
    if (cause_parse(finding->explanation.cause) == CAUSE_LINK_ERRORS)
        return;
    if (!*port.host)
        port = (struct stored_port){json_text(from, "host"), json_text(from, "device"), "",
                                    json_int(from, "device_port", 0)};
    struct work_item *item = add_item(
        list, summary, &port, finding->link ? fabric_link_name(finding->link, true).text : "");
    item->cells[WORK_PART] = xstrdup(*port.host      ? stored_port_label(&port).text
                                     : finding->link ? "a cable"
                                                     : "the fabric");
    item->cells[WORK_WRONG] =
        xasprintf("%s%s%s", finding->explanation.cause, *finding->explanation.cause ? ": " : "",
                  finding->explanation.message);
    item->cells[WORK_TO_DO] = xstrdup(finding->explanation.advice);
}

/* Rows without labels come last. Rack A2 comes before A10. */
static int compare_items(const void *left, const void *right)
{
    const struct work_item *a = left, *b = right;
    int order = !*a->cells[WORK_LABELS] - !*b->cells[WORK_LABELS];
    for (enum work_column column = 0; column < WORK_COLUMNS && !order; column++)
        order = strverscmp(a->cells[column], b->cells[column]);
    return order;
}

struct work_list work_list_make(const struct run_summary *summary)
{
    struct work_list list = {0};
    for (size_t i = 0; i < summary->suspects.count; i++)
        add_suspect(&list, summary, &summary->suspects.list[i]);
    for (size_t i = 0; i < summary->topology.problem_count; i++)
        add_problem(&list, summary, &summary->topology.findings[i]);
    if (list.items)
        qsort(list.items, list.count, sizeof(*list.items), compare_items);
    return list;
}

void work_list_clear(struct work_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        for (enum work_column column = 0; column < WORK_COLUMNS; column++)
            free(list->items[i].cells[column]);
    free(list->items);
}
