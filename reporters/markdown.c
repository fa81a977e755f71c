/* summary.md: for a CI job's summary or a chat message. It has lists and no tables, since chats
 * show none. All of people's text is in code spans, where no dialect reads markup or mentions. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "reporters/headline.h"
#include "reporters/reports.h"
#include "reporters/suspect_text.h"

/* The file stays under the 3,000 characters of a Slack block. A list ends at its offset. */
enum {
    END_OF_SUSPECTS = 1400,
    END_OF_CAUSES = 2550,
    LONGEST_NAME = 120,
    LONGEST_TEXT = 240
};

/* On one line, and cut to `longest` bytes. A span knows no escapes; its fence is longer than any
 * run of backticks inside it. */
static void put_code(FILE *out, const char *text, size_t longest)
{
    char *clean = text_scrub(xstrdup(*text ? text : " "));
    size_t length = MIN(strlen(clean), longest), fence = 1;
    while ((clean[length] & 0xc0) == 0x80)
        length--;
    for (size_t i = 0, run = 0; i < length; i++) {
        run = clean[i] == '`' ? run + 1 : 0;
        if (clean[i] == '\n' || clean[i] == '\t')
            clean[i] = ' ';
        /* A longer fence would open a block in some dialects, and take much room. */
        if (run == 2) {
            clean[i] = '\'';
            run = 0;
        }
        fence = MAX(fence, run + 1);
    }
    fprintf(out, "%s%.*s%s%s", fence > 1 ? "`` " : "`", (int)length, clean,
            clean[length] ? "..." : "", fence > 1 ? " ``" : "`");
    free(clean);
}

/* Writes the item unless it would reach past `end`. */
static bool put_if_room(FILE *out, off_t end, void (*put)(FILE *, const void *), const void *item)
{
    char *text;
    size_t size;
    FILE *draft = or_abort(open_memstream(&text, &size));
    put(draft, item);
    fclose(draft);
    bool fits = ftello(out) + (off_t)size <= end;
    if (fits)
        fputs(text, out);
    free(text);
    return fits;
}

static void put_suspect(FILE *out, const void *suspect)
{
    int64_t failures = json_int(suspect, "failures", 0);
    fputs("- ", out);
    put_code(out, suspect_name(suspect).text, LONGEST_NAME);
    fputs(": ", out);
    put_code(out, suspect_causes(suspect).text, LONGEST_NAME);
    fprintf(out, ", in %" PRId64 " result%s%s\n", failures, PLURAL(failures),
            json_flag(suspect, "confirmed") ? ", confirmed" : "");
}

static void put_suspects(FILE *out, const cJSON *suspects)
{
    int left = cJSON_GetArraySize(suspects);
    if (left)
        fputs("\n**Suspects**\n\n", out);
    const cJSON *suspect;
    cJSON_ArrayForEach (suspect, suspects) {
        if (!put_if_room(out, END_OF_SUSPECTS, put_suspect, suspect))
            break;
        left--;
    }
    if (left)
        fprintf(out, "- and %d more\n", left);
}

static void put_group(FILE *out, const void *item)
{
    const struct cause_group *group = item;
    fprintf(out, "- %s: ", headline_cause_group(group).text);
    put_code(out, json_text(group->first, "cause"), LONGEST_NAME);
    bool known = json_get(group->first, "known_failure") != NULL;
    if (known || result_effect(group->first) != STATUS_SKIP) {
        fputs(group->count > 1 ? ", first in " : ", in ", out);
        put_code(out, json_text(group->first, "id"), LONGEST_TEXT);
        fputs("\n  - ", out);
        put_code(out, json_text(group->first, known ? "known_failure" : "message"), LONGEST_TEXT);
    }
    fputc('\n', out);
}

static void put_groups(FILE *out, const struct run_summary *summary)
{
    size_t shown = 0;
    if (summary->group_count)
        fputs("\n**Causes**\n\n", out);
    while (shown < summary->group_count &&
           put_if_room(out, END_OF_CAUSES, put_group, &summary->groups[shown]))
        shown++;
    if (shown < summary->group_count)
        fprintf(out, "- and %zu more\n", summary->group_count - shown);
}

static bool write_markdown(FILE *out, const struct run_summary *summary, struct error *error)
{
    (void)error;
    struct phrase known = headline_known_failures(summary);
    fprintf(out, "**fabcheck: %s.** %s%s%s.\n\n", headline_verdict(summary),
            headline_counts(summary).text, *known.text ? "; " : "", known.text);
    put_code(out, summary->section_count ? headline_scenarios(summary).text : "nothing",
             LONGEST_NAME);
    fprintf(out, " on %" PRId64 " host%s, from ", summary->hosts, PLURAL(summary->hosts));
    put_code(out, json_text(summary->header, "started"), LONGEST_NAME);
    fprintf(out, ".%s%s\n", *headline_scope(summary) ? " " : "", headline_scope(summary));
    if (run_summary_why_incomplete(summary)) {
        fputs("\n**Incomplete:** ", out);
        put_code(out, run_summary_why_incomplete(summary), LONGEST_TEXT);
        fputc('\n', out);
    }
    put_suspects(out, summary->suspects);
    put_groups(out, summary);
    fputc('\n', out);
    if (summary->warned.count) {
        fprintf(out, "%" PRId64 " passed with a warning%s", summary->warned.count,
                summary->warned.count > 1 ? ", such as " : ": ");
        put_code(out, json_as_text(json_array(summary->warned.first, "warnings")->child),
                 LONGEST_TEXT);
        fputs("\n\n", out);
    }
    if (summary->untested)
        fprintf(out, "%" PRId64 " untested, excluded or on no rail. ", summary->untested);
    fputs("The details are in `report.html`.\n", out);
    return true;
}

const struct reporter markdown_reporter = {"summary.md", write_markdown};
