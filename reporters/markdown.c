/* summary.md: for a CI job's summary or a chat message. It has lists and no tables, since chats
 * show none. All of users' text is in code spans, where no dialect interprets markup or @mentions.
 */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "reporters/headline.h"
#include "reporters/reporter.h"
#include "reporters/suspect_text.h"

/* The file stays under the 3,000 characters of a Slack block. Each END_OF_ is the offset in the
 * file at which that list is cut off. */
enum {
    END_OF_SUSPECTS = 1400,
    END_OF_CAUSES = 2550,
    LONGEST_NAME = 120,
    LONGEST_TEXT = 240
};

/* Writes a code span on one line, cut to `longest` bytes. A code span has no escapes, so its fence
 * must be longer than any run of backticks inside it. */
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
        /* Two backticks would need a fence of three, which opens a code block in some dialects. */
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

/* Writes the item unless the file would then be longer than `end`. */
static bool put_if_room(struct output *report, off_t end, void (*put)(FILE *, const void *),
                        const void *item)
{
    char *text;
    size_t size;
    FILE *draft = or_abort(open_memstream(&text, &size));
    put(draft, item);
    fclose(draft);
    bool fits = output_size(report) + (off_t)size <= end;
    if (fits)
        fputs(text, output_stream(report));
    free(text);
    return fits;
}

static void put_suspect(FILE *out, const void *item)
{
    const struct stored_suspect *suspect = item;
    int64_t failures = suspect->failures;
    fputs("- ", out);
    put_code(out, suspect_name(suspect).text, LONGEST_NAME);
    fputs(": ", out);
    put_code(out, suspect_causes(suspect).text, LONGEST_NAME);
    fprintf(out, ", in %" PRId64 " result%s%s\n", failures, PLURAL(failures),
            suspect->confirmed ? ", confirmed" : "");
}

static void put_suspects(struct output *report, const struct run_summary *summary)
{
    size_t shown = 0;
    if (summary->suspect_count)
        fputs("\n**Suspects**\n\n", output_stream(report));
    while (shown < summary->suspect_count &&
           put_if_room(report, END_OF_SUSPECTS, put_suspect, &summary->suspects[shown]))
        shown++;
    if (shown < summary->suspect_count)
        fprintf(output_stream(report), "- and %zu more\n", summary->suspect_count - shown);
}

static void put_group(FILE *out, const void *item)
{
    const struct cause_group *group = item;
    fprintf(out, "- %s: ", headline_cause_group(group).text);
    put_code(out, group->first.cause, LONGEST_NAME);
    const char *known = group->first.known_failure;
    if (known || group->status != STATUS_SKIP) {
        fputs(group->count > 1 ? ", first in " : ", in ", out);
        put_code(out, group->first_id, LONGEST_TEXT);
        fputs("\n  - ", out);
        put_code(out, known ? known : group->first.message, LONGEST_TEXT);
    }
    fputc('\n', out);
}

static void put_groups(struct output *report, const struct run_summary *summary)
{
    FILE *out = output_stream(report);
    size_t shown = 0;
    if (summary->group_count)
        fputs("\n**Causes**\n\n", out);
    while (shown < summary->group_count &&
           put_if_room(report, END_OF_CAUSES, put_group, &summary->groups[shown]))
        shown++;
    if (shown < summary->group_count)
        fprintf(out, "- and %zu more\n", summary->group_count - shown);
}

static void finish(struct output *report, const struct run_summary *summary, void *state)
{
    (void)state;
    FILE *out = output_stream(report);
    struct phrase known = headline_known_failures(summary);
    fprintf(out, "**fabcheck: %s.** %s%s%s.\n\n", headline_verdict(summary),
            headline_counts(summary).text, *known.text ? "; " : "", known.text);
    put_code(out, summary->scenario_count ? headline_scenarios(summary).text : "nothing",
             LONGEST_NAME);
    fprintf(out, " on %" PRId64 " host%s, from ", summary->hosts, PLURAL(summary->hosts));
    put_code(out, summary->header.started, LONGEST_NAME);
    fprintf(out, ".%s%s\n", *headline_scope(summary) ? " " : "", headline_scope(summary));
    if (run_summary_why_incomplete(summary)) {
        fputs("\n**Incomplete:** ", out);
        put_code(out, run_summary_why_incomplete(summary), LONGEST_TEXT);
        fputc('\n', out);
    }
    put_suspects(report, summary);
    put_groups(report, summary);
    fputc('\n', out);
    if (summary->warned_passes) {
        fprintf(out, "%" PRId64 " passed with a warning%s", summary->warned_passes,
                summary->warned_passes > 1 ? ", such as " : ": ");
        put_code(out, summary->first_warning, LONGEST_TEXT);
        fputs("\n\n", out);
    }
    if (summary->untested)
        fprintf(out, "%s. ", headline_untested(summary).text);
    fputs("The details are in `report.html`.\n", out);
}

const struct reporter markdown_reporter = {"summary.md", .finish = finish};
