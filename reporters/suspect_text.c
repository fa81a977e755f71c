#include "reporters/suspect_text.h"

#include <inttypes.h>
#include <sys/param.h>

#include "model/port_location.h"
#include "reporters/fabric_text.h"

static void append_port_set(struct error *name, const struct stored_port_set *set, const char *noun)
{
    if (set->count == 0)
        error_append(name, "no %s", noun);
    else if (set->count == 1)
        error_append(name, "%s", stored_port_label(set->ports).text);
    else
        error_append(name, "%zu %s%s%.64s (%s, ...)", set->count, noun, *set->leaf ? " on " : "",
                     set->leaf, stored_port_label(set->ports).text);
}

struct suspect_name suspect_name(const struct stored_suspect *suspect)
{
    struct error words = {0};
    switch (suspect->kind) {
    case STORED_SUSPECT_PORT:
    case STORED_SUSPECT_HOST:
        error_append(&words, "%s", stored_port_label(&suspect->port).text);
        break;
    case STORED_SUSPECT_PAIR:
        error_append(&words, "between %s and %s", stored_port_label(&suspect->between[0]).text,
                     stored_port_label(&suspect->between[1]).text);
        break;
    case STORED_SUSPECT_RAIL:
        if (*suspect->port.rail)
            error_append(&words, "the whole rail (%s)", suspect->port.rail);
        else
            error_append(&words, "the paths between the rails");
        break;
    case STORED_SUSPECT_GROUP:
        error_append(&words, "between ");
        append_port_set(&words, &suspect->groups[0], "ports");
        error_append(&words, " and ");
        append_port_set(&words, &suspect->groups[1], "others");
        break;
    case STORED_SUSPECT_LINK:
        error_append(&words, "%s", fabric_link_name(suspect->part, suspect->both_directions).text);
        break;
    case STORED_SUSPECT_SWITCH:
        error_append(&words, "switch %s", fabric_switch_name(suspect->part).text);
        break;
    case STORED_SUSPECT_OTHER:
        error_append(&words, "%.80s (entry %zu in results.json)", suspect->kind_name,
                     suspect->number);
        break;
    }
    struct suspect_name name;
    snprintf(name.text, sizeof(name.text), "%.*s", (int)sizeof(name.text) - 1, words.message);
    return name;
}

struct label suspect_causes(const struct stored_suspect *suspect)
{
    struct error list = {0};
    struct label label;
    error_append(&list, "%s", suspect->explanation.cause);
    for (size_t i = 0; i < suspect->other_cause_count; i++)
        error_append(&list, ", %s", suspect->other_causes[i]);
    snprintf(label.text, sizeof(label.text), "%s", list.message);
    return label;
}

struct phrase suspect_standing(const struct stored_suspect *suspect)
{
    struct phrase phrase;
    const char *standing = suspect->confirmed ? "confirmed" : "unconfirmed";
    if (suspect->failures)
        snprintf(phrase.text, sizeof(phrase.text), "%s, in %" PRId64 " result%s", standing,
                 suspect->failures, PLURAL(suspect->failures));
    else
        snprintf(phrase.text, sizeof(phrase.text), "%s, %s", standing,
                 cause_parse(suspect->explanation.cause) == CAUSE_LINK_ERRORS ? "by its counters"
                                                                              : "in retests only");
    return phrase;
}

struct phrase suspect_watch_standing(const struct stored_suspect *entry)
{
    struct phrase phrase = {"no result has a warning for it"};
    if (entry->failures)
        snprintf(phrase.text, sizeof(phrase.text), "warnings in %" PRId64 " result%s that passed",
                 entry->failures, PLURAL(entry->failures));
    return phrase;
}

char *suspect_location(const struct stored_suspect *suspect, const struct stored_location *location)
{
    char *words = port_location_describe(location->json);
    bool is_itself = suspect->kind == STORED_SUSPECT_PORT ||
                     (suspect->kind == STORED_SUSPECT_HOST && !*location->port.device);
    char *line = xasprintf("%s%s%s", is_itself ? "" : stored_port_label(&location->port).text,
                           is_itself ? "" : ": ", *words ? words : "unknown");
    free(words);
    return line;
}

struct text_list suspect_cables(const struct stored_suspect *suspect, size_t most)
{
    struct text_list lines = {0};
    const cJSON *link;
    size_t rest = 0;
    cJSON_ArrayForEach (link, suspect->links)
        if (lines.count < most)
            text_list_add(&lines, "%s", fabric_link_name(link, true).text);
        else
            rest++;
    if (rest)
        text_list_add(&lines, "%zu more cable%s, in results.json", rest, PLURAL(rest));
    return lines;
}

struct text_list suspect_locations(const struct stored_suspect *suspect, size_t most)
{
    if (suspect->links)
        return suspect_cables(suspect, most);
    struct text_list lines = {0};
    size_t in_second = 0;
    for (size_t i = 0; i < suspect->location_count; i++)
        in_second += suspect->locations[i].set == 1;
    size_t of_first = most - MIN(in_second, most / 2);
    for (size_t i = 0; i < suspect->location_count && lines.count < most; i++)
        if (suspect->locations[i].set == 1 || lines.count < of_first)
            *APPEND(lines.items, lines.count) = suspect_location(suspect, &suspect->locations[i]);
    size_t rest = suspect->location_count - lines.count;
    if (rest)
        text_list_add(&lines, "%zu more port%s, in results.json", rest, PLURAL(rest));
    return lines;
}
