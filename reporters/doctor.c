#include "reporters/doctor.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

/* A port can have hundreds of addresses and GIDs. Only --json shows them all. */
enum {
    MOST_SHOWN = 12
};

static void show_addresses(struct terminal *terminal, const cJSON *port)
{
    const cJSON *entry;
    int shown = 0;
    cJSON_ArrayForEach (entry, json_array(port, "addresses"))
        if (shown++ < MOST_SHOWN)
            terminal_print_line(terminal, "    address %s/%" PRId64 " on %s, MTU %" PRId64,
                                json_text(entry, "address"), json_int(entry, "prefix", 0),
                                json_text(entry, "interface"), json_int(entry, "interface_mtu", 0));
    shown = 0;
    cJSON_ArrayForEach (entry, json_array(port, "gids"))
        if (shown++ < MOST_SHOWN)
            terminal_print_line(terminal, "    GID %-3" PRId64 " %s %s",
                                json_int(entry, "index", 0), json_text(entry, "type"),
                                json_text(entry, "address"));
    if (shown > MOST_SHOWN)
        terminal_print_line(terminal, "    and %d more GIDs", shown - MOST_SHOWN);
    if (!json_is(port, "fabric", "infiniband"))
        return;
    struct error pkeys = {0};
    cJSON_ArrayForEach (entry, json_array(port, "pkeys"))
        error_append(&pkeys, " 0x%04" PRIx64, json_int(entry, "value", 0));
    terminal_print_line(terminal,
                        "    LID %" PRId64 ", subnet manager at LID %" PRId64 ", P_Keys%s",
                        json_int(port, "lid", 0), json_int(port, "sm_lid", 0), pkeys.message);
}

static const char *or_unknown(const cJSON *object, const char *key)
{
    return *json_text(object, key) ? json_text(object, key) : "unknown";
}

static void show_port(struct terminal *terminal, const cJSON *port)
{
    int64_t rate = json_int(port, "rate_bps", 0), number = json_int(port, "device_port", 0);
    if (json_get(port, "cause")) {
        terminal_print_line(terminal, "  %s:%" PRId64 "  %s, and cannot be used",
                            json_text(port, "device"), number, json_text(port, "state"));
        return;
    }
    terminal_print_line(terminal, "  %s:%" PRId64 "  %s, %s (%s), %s, MTU %" PRId64,
                        json_text(port, "device"), number, json_text(port, "fabric"),
                        json_text(port, "state"), json_text(port, "physical_state"),
                        rate ? units_rate(rate).text : "rate unknown", json_int(port, "mtu", 0));
    terminal_print_line(terminal, "    driver %s, firmware %s, node GUID %s",
                        or_unknown(port, "driver"), or_unknown(port, "firmware"),
                        or_unknown(port, "node_guid"));
    show_addresses(terminal, port);
}

static void show_host(struct terminal *terminal, const cJSON *host)
{
    int64_t memlock = json_int(host, "memlock_bytes", -1);
    if (!json_get(host, "kernel")) {
        terminal_print_line(terminal, "%s  %s\n", json_text(host, "name"),
                            json_flag(host, "excluded") ? "is excluded" : "could not be queried");
        return;
    }
    terminal_print_line(terminal, "%s  Linux %s, rdma-core %s, fabcheck %s, memlock %s",
                        json_text(host, "name"), json_text(host, "kernel"),
                        or_unknown(host, "rdma_core"), or_unknown(host, "version"),
                        memlock < 0 ? "unlimited" : units_size(memlock).text);
    const cJSON *port;
    cJSON_ArrayForEach (port, json_array(host, "ports"))
        show_port(terminal, port);
    terminal_print_line(terminal, "%s",
                        cJSON_GetArraySize(json_array(host, "ports")) ? "" : "  no RDMA port\n");
}

/* Returns how many findings have that severity. Advice that was just shown is not repeated, since
 * many hosts often need the same. */
static int show_findings(struct terminal *terminal, const cJSON *report, const char *severity)
{
    const cJSON *finding;
    const char *last_advice = "";
    int count = 0;
    cJSON_ArrayForEach (finding, json_array(report, "findings")) {
        if (!json_is(finding, "severity", severity))
            continue;
        const char *cause = json_text(finding, "cause");
        terminal_print_line(terminal, "%-8s %s%s%s", severity, cause, *cause ? ": " : "",
                            json_text(finding, "message"));
        if (!json_is(finding, "advice", last_advice))
            terminal_print_line(terminal, "         remedy: %s", json_text(finding, "advice"));
        last_advice = json_text(finding, "advice");
        count++;
    }
    return count;
}

void doctor_show(struct terminal *terminal, const cJSON *report)
{
    const cJSON *host;
    cJSON_ArrayForEach (host, json_array(report, "hosts"))
        show_host(terminal, host);
    int notes = show_findings(terminal, report, "note"),
        problems = show_findings(terminal, report, "problem");
    if (problems)
        terminal_print_line(terminal, "\n%d problem%s would stop tests.", problems,
                            PLURAL(problems));
    else
        terminal_print_line(
            terminal,
            "%sNothing here would stop a test. Only a run shows whether traffic crosses "
            "the fabric.",
            notes ? "\n" : "");
}
