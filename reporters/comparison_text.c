#include "reporters/comparison_text.h"

#include <inttypes.h>

enum {
    MOST_SHOWN = 20
};

static int count_of(const cJSON *comparison, const char *list)
{
    return cJSON_GetArraySize(json_array(comparison, list));
}

/* NULL if the comparison is whole. */
static const char *why_unproven(const cJSON *comparison)
{
    if (!json_int(comparison, "in_both", 0))
        return "the two runs have no result in common";
    if (!json_flag(json_get(comparison, "new"), "complete"))
        return "the new run is incomplete";
    return json_flag(json_get(comparison, "old"), "complete") ? NULL : "the old run is incomplete";
}

enum exit_status comparison_exit_status(const cJSON *comparison)
{
    if (json_int(comparison, "in_both", 0) &&
        (count_of(comparison, "broke") || count_of(comparison, "slowed") ||
         count_of(comparison, "gone_cases") || count_of(comparison, "gone_ports") ||
         count_of(comparison, "new_problems")))
        return EXIT_FAILED;
    return why_unproven(comparison) ? EXIT_UNPROVEN : EXIT_PASSED;
}

static void show_broke(struct terminal *terminal, const cJSON *each)
{
    terminal_queue_line(terminal, " %s: %s: %.200s", json_text(each, "id"),
                        json_text(each, "cause"), json_text(each, "message"));
}

static void show_slowed(struct terminal *terminal, const cJSON *each)
{
    struct speed before = speed_from_json(json_get(each, "old")),
                 now = speed_from_json(json_get(each, "new"));
    terminal_queue_line(terminal, " %s: %sfrom %s to %s", json_text(each, "id"),
                        now.is_latency ? "latency " : "", speed_show(before).text,
                        speed_show(now).text);
}

static void show_text(struct terminal *terminal, const cJSON *each)
{
    terminal_queue_line(terminal, " %s", json_as_text(each));
}

static void show_mended(struct terminal *terminal, const cJSON *each)
{
    terminal_queue_line(terminal, " %s: it had %s", json_text(each, "id"),
                        json_text(each, "cause"));
}

static void show_changed(struct terminal *terminal, const cJSON *each)
{
    char *before = json_print(json_get(each, "old")), *now = json_print(json_get(each, "new"));
    terminal_queue_line(terminal, " %s: %s from %s to %s", json_text(each, "where"),
                        json_text(each, "fact"), before, now);
    free(before);
    free(now);
}

static void show_verdict(struct terminal *terminal, const cJSON *comparison)
{
    enum exit_status status = comparison_exit_status(comparison);
    int cases = count_of(comparison, "gone_cases"), ports = count_of(comparison, "gone_ports");
    terminal_queue_label(terminal,
                         status == EXIT_PASSED   ? STATUS_PASS
                         : status == EXIT_FAILED ? STATUS_FAIL
                                                 : STATUS_ERROR,
                         status == EXIT_PASSED   ? "No worse"
                         : status == EXIT_FAILED ? "Worse"
                                                 : "Not proven");
    terminal_print_line(terminal,
                        ": %d broke, %d slowed, %d mended, %" PRId64
                        " still failing; %d case%s and %d port%s gone; %" PRId64
                        " in both runs%s%s",
                        count_of(comparison, "broke"), count_of(comparison, "slowed"),
                        count_of(comparison, "mended"), json_int(comparison, "still_failing", 0),
                        cases, PLURAL(cases), ports, PLURAL(ports),
                        json_int(comparison, "in_both", 0), why_unproven(comparison) ? "; " : "",
                        why_unproven(comparison) ? why_unproven(comparison) : "");
}

void comparison_show(struct terminal *terminal, const cJSON *comparison)
{
    static const struct {
        const char *list, *label;
        enum status colour;
        void (*show)(struct terminal *, const cJSON *);
    } kinds[] = {{"broke", "BROKE  ", STATUS_FAIL, show_broke},
                 {"slowed", "SLOWED ", STATUS_FAIL, show_slowed},
                 {"gone_cases", "GONE   ", STATUS_FAIL, show_text},
                 {"gone_ports", "GONE   ", STATUS_FAIL, show_text},
                 {"new_problems", "PROBLEM", STATUS_FAIL, show_text},
                 {"mended", "MENDED ", STATUS_PASS, show_mended},
                 {"changed", "CHANGED", STATUS_SKIP, show_changed}};
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        int shown = 0, count = count_of(comparison, kinds[i].list);
        for (const cJSON *each = json_array(comparison, kinds[i].list)->child;
             each && shown < MOST_SHOWN; each = each->next, shown++) {
            terminal_queue_label(terminal, kinds[i].colour, kinds[i].label);
            kinds[i].show(terminal, each);
        }
        if (shown < count)
            terminal_queue_line(terminal, "        and %d more, which --json lists", count - shown);
    }
    if (json_flag(json_get(comparison, "new"), "partial"))
        terminal_queue_line(
            terminal, "The new run had only some cases and pairs, so nothing counts as gone.");
    show_verdict(terminal, comparison);
}
